//! Experiments: a [`Manifest`] says what to do, and a [`Run`] does it in a folder.

pub use questlab_experiments::{
    Aggregate, DomainTable, Findings, Manifest, MergeRequest, Merged, Progress, Status, merge,
};

/// ```
/// use questlab::experiments::{Manifest, Run};
///
/// let mut manifest = Manifest::open("save-family")?;
/// manifest.set("max_steps", "20")?;
/// let folder = tempfile::tempdir().expect("there is room for a folder");
/// let findings = Run::under(manifest, folder.path())?.execute(&())?;
/// assert!(findings.folder.join("summary.json").exists());
/// # Ok::<(), questlab::pddl::Error>(())
/// ```
pub use questlab_experiments::Run;
