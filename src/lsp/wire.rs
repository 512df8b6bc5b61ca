//! Paths, places and edits as the protocol writes them.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use questlab_workbench::editor::{Edit, Finding, Gravity, Place};
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b':')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// The URI of each file as the editor spelt it, since some compare them as text. Clones share them.
#[derive(Clone, Default)]
pub(super) struct Addresses(Arc<Mutex<HashMap<PathBuf, String>>>);

/// A buffer that is no file goes by its URI.
pub(super) fn path_of(uri: &str) -> PathBuf {
    let Some((_, rest)) = uri
        .split_once(':')
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))
    else {
        return uri.into();
    };
    // A host other than this one stays, as the start of a network path.
    let is_here = |host: &str| host.is_empty() || host.eq_ignore_ascii_case("localhost");
    let path = match rest
        .strip_prefix("//")
        .and_then(|rest| Some(rest.split_at(rest.find('/')?)))
    {
        Some((host, path)) if is_here(host) => path,
        _ => rest,
    };
    let path = if cfg!(windows) && !path.starts_with("//") {
        path.trim_start_matches('/')
    } else {
        path
    };
    #[cfg(unix)]
    return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(
        percent_decode_str(path).collect(),
    )
    .into();
    #[cfg(not(unix))]
    percent_decode_str(path)
        .decode_utf8_lossy()
        .into_owned()
        .into()
}

pub(super) fn range(place: &Place) -> Value {
    let [start, end] = place.positions();
    json!({ "start": start, "end": end })
}

impl Addresses {
    pub(super) fn learn(&self, uri: &str) -> PathBuf {
        self.0
            .lock()
            .expect("no holder panics")
            .insert(path_of(uri), uri.into());
        path_of(uri)
    }

    pub(super) fn uri(&self, path: &Path) -> String {
        self.0
            .lock()
            .expect("no holder panics")
            .get(path)
            .cloned()
            .unwrap_or_else(|| {
                let bytes = path.as_os_str().as_encoded_bytes().iter();
                let bytes: Vec<_> = bytes
                    .map(|&byte| {
                        if std::path::is_separator(byte.into()) {
                            b'/'
                        } else {
                            byte
                        }
                    })
                    .collect();
                let encoded = percent_encode(&bytes, ESCAPED).to_string();
                if encoded.starts_with("//") {
                    format!("file:{encoded}")
                } else {
                    format!("file:///{}", encoded.trim_start_matches('/'))
                }
            })
    }

    pub(super) fn location(&self, place: &Place) -> Value {
        json!({ "uri": self.uri(place.document.path()), "range": range(place) })
    }

    pub(super) fn changes(&self, edits: &[Edit]) -> Value {
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for Edit { place, text } in edits {
            let change = json!({ "range": range(place), "newText": text });
            changes
                .entry(self.uri(place.document.path()))
                .or_default()
                .push(change);
        }
        json!({ "changes": changes })
    }

    pub(super) fn diagnostic(&self, finding: &Finding) -> Value {
        let related = (finding.related.iter())
            .map(|(place, label)| json!({ "location": self.location(place), "message": label }));
        json!({
            "range": range(&finding.place),
            "severity": match finding.gravity {
                Gravity::Error => 1,
                Gravity::Warning => 2,
                Gravity::Note => 3,
            },
            "code": finding.code,
            "source": "questlab",
            "message": finding.message,
            "relatedInformation": related.collect::<Vec<_>>(),
        })
    }
}
