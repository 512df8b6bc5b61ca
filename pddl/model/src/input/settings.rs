//! The one reader of TOML and JSON files, so that manifests, spaces and personas fail alike.

use super::diagnostic::{Diagnostic, Error};
use super::source::Source;
use serde::de::DeserializeOwned;
use std::ops::Range;
use toml::de::DeValue;

fn too_new(format: u32, newest: u32) -> Diagnostic {
    Diagnostic::error(format!(
        "the file has format {format}, and the newest that this version reads is {newest}"
    ))
    .with_code("newer-format")
}

/// Where a value has `inf` or `nan`, which TOML allows and no setting does.
fn not_finite(value: &toml::Spanned<DeValue<'_>>) -> Option<Range<usize>> {
    match value.get_ref() {
        DeValue::Float(number) if !number.as_str().parse().is_ok_and(f64::is_finite) => {
            Some(value.span())
        }
        DeValue::Array(items) => items.iter().find_map(not_finite),
        DeValue::Table(table) => table.values().find_map(not_finite),
        _ => None,
    }
}

impl Source {
    /// Reads the text as a JSON object whose `format` key is at most `newest_format`.
    pub fn parse_json<T: DeserializeOwned>(&self, newest_format: u32) -> Result<T, Error> {
        #[derive(serde::Deserialize)]
        struct Header {
            format: u32,
        }
        let explain = |error: serde_json::Error| {
            let line_start: usize = self
                .text()
                .split_inclusive('\n')
                .take(error.line().saturating_sub(1))
                .map(str::len)
                .sum();
            let at = line_start + error.column().saturating_sub(1);
            Diagnostic::error(
                error
                    .to_string()
                    .split(" at line ")
                    .next()
                    .unwrap_or_default(),
            )
            .with_code("bad-setting")
            .at(self.locate(at..at + 1))
        };
        let Header { format } = serde_json::from_str(self.text()).map_err(explain)?;
        if !(1..=newest_format).contains(&format) {
            return Err(too_new(format, newest_format).in_file(self.name()).into());
        }
        Ok(serde_json::from_str(self.text()).map_err(explain)?)
    }

    /// Reads the text as TOML whose `format` key, if present, is at most `newest_format`.
    /// An error has its line, and an unknown key or choice gets a suggestion.
    pub fn parse_toml<T: DeserializeOwned>(&self, newest_format: u32) -> Result<T, Error> {
        self.parse_toml_without(newest_format, &[])
    }

    /// The same, but these top-level keys are left for another reader.
    pub fn parse_toml_without<T: DeserializeOwned>(
        &self,
        newest_format: u32,
        keys: &[&str],
    ) -> Result<T, Error> {
        #[derive(serde::Deserialize)]
        struct Header {
            format: Option<toml::Spanned<u32>>,
        }
        let explain = |error| self.explain_toml(&error);
        // The version comes first: a newer file would otherwise fail on its new keys.
        let header: Header = toml::from_str(self.text()).map_err(explain)?;
        if let Some(format) = header.format
            && !(1..=newest_format).contains(format.get_ref())
        {
            return Err(too_new(*format.get_ref(), newest_format)
                .at(self.locate(format.span()))
                .into());
        }
        let mut document = toml::de::DeTable::parse(self.text()).map_err(explain)?;
        if let Some(span) = document.get_ref().values().find_map(not_finite) {
            let message = format!("`{}` is not a finite number", &self.text()[span.clone()]);
            return Err(Diagnostic::error(message)
                .with_code("bad-setting")
                .at(self.locate(span))
                .into());
        }
        for &key in keys {
            _ = document.get_mut().remove(key);
        }
        Ok(T::deserialize(toml::Deserializer::from(document)).map_err(explain)?)
    }

    fn explain_toml(&self, error: &toml::de::Error) -> Diagnostic {
        let message = error
            .message()
            .trim()
            .replace("unknown field", "unknown key");
        let message = message.replace("missing field", "missing key");
        let message = message.replace("unknown variant", "unknown choice");
        let diagnostic = match message.split_once(", expected ") {
            Some((cause, expected)) if cause.starts_with("unknown") => {
                let written = cause.split('`').nth(1).unwrap_or_default();
                Diagnostic::error(cause)
                    .with_code("bad-setting")
                    .suggesting(written, expected.split('`').skip(1).step_by(2))
                    .with_help(format!("expected {expected}"))
            }
            _ => Diagnostic::error(&message).with_code("bad-setting"),
        };
        match error.span() {
            Some(span) => diagnostic.at(self.locate(span)),
            None => diagnostic.in_file(self.name()),
        }
    }
}
