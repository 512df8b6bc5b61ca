//! Who may use the studio: only a page that it served itself, to someone who has its address.

use axum::http::{HeaderMap, header};

pub(crate) struct Guard {
    pub(crate) port: u16,
    pub(crate) token: String,
}

impl Guard {
    /// The token is the first part of every path, so the page's own links carry it and no cookie is needed.
    pub(crate) fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    /// The rest of the path, or why the request is refused.
    pub(super) fn admit<'p>(
        &self,
        path: &'p str,
        headers: &HeaderMap,
    ) -> Result<&'p str, &'static str> {
        let host = headers
            .get(header::HOST)
            .and_then(|host| host.to_str().ok())
            .unwrap_or_default();
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        // Another site can point a name of its own at this machine.
        if !matches!(name, "127.0.0.1" | "localhost") || port != self.port.to_string() {
            return Err("The studio answers only to 127.0.0.1 and localhost.");
        }
        if headers
            .get(header::ORIGIN)
            .is_some_and(|origin| *origin != format!("http://{host}"))
        {
            return Err("The studio answers only its own page.");
        }
        let (token, rest) = path
            .trim_start_matches('/')
            .split_once('/')
            .unwrap_or_default();
        // Every byte is compared, so that the time tells nothing.
        let difference = token
            .bytes()
            .zip(self.token.bytes())
            .fold(0, |sum, (a, b)| sum | (a ^ b));
        if difference != 0 || token.len() != self.token.len() {
            return Err("Open the whole address that `questlab studio` printed.");
        }
        Ok(rest)
    }
}
