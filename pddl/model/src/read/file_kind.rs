//! The three kinds of file, and the sections that each may have.

/// What a file defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Domain,
    Problem,
    Fragment,
}

impl FileKind {
    pub(super) fn keyword(self) -> &'static str {
        match self {
            Self::Domain => "domain",
            Self::Problem => "problem",
            Self::Fragment => "fragment",
        }
    }

    /// The sections that such a file may have, separated by spaces.
    pub(super) fn sections(self) -> &'static str {
        match self {
            Self::Domain => {
                ":requirements :types :constants :predicates :functions :constraints :derived :action :axiom"
            }
            Self::Problem => {
                ":domain :requirements :objects :init :goal :constraints :metric :length"
            }
            Self::Fragment => {
                ":domain :requirements :types :constants :objects :predicates :functions \
                 :derived :action :axiom :init :goal"
            }
        }
    }
}
