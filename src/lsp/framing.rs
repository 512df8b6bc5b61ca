//! Messages on a stream. A bad one is answered with an error, and the next is still read.

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};
use std::io::{self, BufRead, Read, Write};

/// A file of the largest size fits, with its escapes.
const MAX_BODY_BYTES: u64 = 256 << 20;
const MAX_HEADER_BYTES: u64 = 1 << 16;

/// The next body, or `None` at the end of the input. What comes before a `Content-Length` is skipped.
pub(super) fn read_body(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            let stated = value
                .trim()
                .parse()
                .ok()
                .filter(|&bytes| bytes <= MAX_BODY_BYTES);
            let refusal = || {
                io::Error::other(format!(
                    "`Content-Length` must be a number up to {MAX_BODY_BYTES}"
                ))
            };
            length = Some(stated.ok_or_else(refusal)?);
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            return Ok(Some(String::from_utf8_lossy(&body).into()));
        }
    }
}

/// An editor's text may hold half of a surrogate pair, which Rust's strings cannot. The replacement
/// character is one unit long too, so positions stay right.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::new();
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        mended += &rest[..at];
        rest = &rest[at..];
        let (length, is_lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ => (rest.ceil_char_boundary(2), false),
        };
        mended += if is_lone { "\\ufffd" } else { &rest[..length] };
        rest = &rest[length..];
    }
    mended + rest
}

/// The message, or else the reply that it gets.
pub(super) fn parse(body: &str) -> Result<Message, Value> {
    let error = |id: &Value, code: ErrorCode, message: String| json!({ "id": id, "error": { "code": code as i32, "message": message } });
    let value: Value = serde_json::from_str(&without_lone_surrogates(body))
        .map_err(|cause| error(&Value::Null, ErrorCode::ParseError, cause.to_string()))?;
    let id = value["id"].clone();
    let is_reply = value.get("result").or(value.get("error")).is_some();
    match serde_json::from_value(value) {
        Ok(Message::Response(_)) if !is_reply => {}
        Ok(Message::Notification(_)) if !id.is_null() => {}
        Ok(message) => return Ok(message),
        Err(_) => {}
    }
    Err(error(
        &id,
        ErrorCode::InvalidRequest,
        "this is neither a request nor a notification".into(),
    ))
}

/// Writes to standard output. If that is closed, the input soon ends too.
pub(super) fn send(mut message: Value) {
    message["jsonrpc"] = "2.0".into();
    let body = message.to_string();
    let mut output = io::stdout().lock();
    let _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())
        .and_then(|()| output.flush());
}
