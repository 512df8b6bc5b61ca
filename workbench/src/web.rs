//! The files of the pages, which are in `web/`. Reports and the studio share the viewer among them.

macro_rules! embedded {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../web/", $name)))),*]
    };
}

/// Each by its name.
pub const FILES: &[(&str, &str)] = embedded! {
    "viewer.css" "dom.js" "map.js" "viewer.js" "report.js"
    "studio.html" "studio.css" "studio.js" "server.js" "parts.js" "address.js" "drafts.js" "steady.js" "saver.js"
    "world.js" "hierarchy.js" "personas.js" "space.js" "quests.js" "game.js" "play.js" "paint.js" "art.js"
    "verdict.js" "testing.js" "tiles.js" "recorded.js" "evolution.js" "overview.js"
};

/// One of those.
pub fn file(name: &str) -> Option<&'static str> {
    FILES.iter().find(|file| file.0 == name).map(|file| file.1)
}

/// A report's modules as one, since a page that is one file can import nothing.
pub fn report_script() -> String {
    let modules = ["dom.js", "map.js", "viewer.js", "report.js"]
        .into_iter()
        .filter_map(file);
    let lines = modules
        .flat_map(str::lines)
        .filter(|line| !line.starts_with("import "));
    lines.flat_map(|line| [line, "\n"]).collect()
}
