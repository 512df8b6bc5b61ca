//! The results as JUnit XML, which servers for continuous integration read.

use super::report::{TestReport, TestStatus};
use askama::filters::{Html, escape};

/// The start of every such file, by which it can be told from a user's own.
const HEADER: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"questlab\">\n";

/// XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    let is_writable = |letter: char| {
        letter == '\n' || !letter.is_control() && !matches!(letter, '\u{fffe}' | '\u{ffff}')
    };
    let Ok(safe) = escape(text.replace(|letter| !is_writable(letter), " "), Html);
    safe.to_string()
}

impl TestReport {
    /// Whether a text is what [`Self::junit`] writes.
    pub fn is_junit(text: &str) -> bool {
        text.starts_with(HEADER)
    }

    /// With a suite for each file. A test that is not known is `skipped`.
    pub fn junit(&self) -> String {
        let mut xml = String::from(HEADER);
        for suite in self.tests.chunk_by(|one, next| one.file == next.file) {
            let count = |status| suite.iter().filter(|test| test.status == status).count();
            let file = escaped(&suite[0].file);
            xml += &format!(
                "  <testsuite name=\"{file}\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n",
                suite.len(),
                count(TestStatus::Failed),
                count(TestStatus::Unknown)
            );
            for test in suite {
                let details = test.details();
                let message = escaped(details.lines().next().unwrap_or_default());
                let verdict = match test.status {
                    TestStatus::Passed => String::new(),
                    TestStatus::Failed => format!(
                        "<failure message=\"{message}\">{}</failure>",
                        escaped(&details)
                    ),
                    TestStatus::Unknown => format!("<skipped message=\"not known: {message}\"/>"),
                };
                xml += &format!(
                    "    <testcase name=\"{}\" classname=\"{file}\" time=\"{:.3}\">{verdict}</testcase>\n",
                    escaped(&test.name),
                    test.seconds
                );
            }
            xml += "  </testsuite>\n";
        }
        xml + "</testsuites>\n"
    }
}
