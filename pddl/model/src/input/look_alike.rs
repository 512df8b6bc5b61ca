//! Characters that pass for others, as word processors and web pages leave them.

use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

/// What a character outside ASCII looks like. It is empty for one that cannot be seen.
pub(crate) fn resemblance(character: char) -> Option<String> {
    let text = character.to_string();
    match character {
        _ if character.is_ascii() || character.is_whitespace() => None,
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' => Some(String::new()),
        '\u{2014}' | '\u{2015}' => Some("-".into()),
        '\u{201C}' | '\u{201D}' => Some("\"".into()),
        '≤' => Some("<=".into()),
        '≥' => Some(">=".into()),
        _ => [text.nfkc().collect::<String>(), skeleton(&text).collect()]
            .into_iter()
            .find(|plain| plain.is_ascii()),
    }
}

/// Points out the first such character of a text.
pub(crate) fn advice(text: &str) -> Option<String> {
    let (character, plain) = text
        .chars()
        .find_map(|one| Some((one, resemblance(one)?)))?;
    let code = character as u32;
    Some(if plain.is_empty() {
        format!("there is an invisible U+{code:04X} here: delete it")
    } else {
        format!("`{character}` is U+{code:04X}, which only looks like `{plain}`")
    })
}
