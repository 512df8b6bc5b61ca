//! One line of a plan file, in any of the forms that planners print.

use super::Step;
use crate::input::sexpr::Span;
use std::ops::Range;

/// How the steps of a line are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// `(go a b)`
    List,
    /// `go(a, b)`, as Unified Planning prints it, or `go a b (1)`, as Fast Downward's log has it.
    Call,
    /// `go a b`, which could as well be a remark.
    Bare,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Blank,
    Steps(Form, Vec<Step>),
    /// It starts as a step does, and goes on as none does.
    Broken,
    Other,
}

#[derive(Clone, Debug)]
pub(super) struct Line<'t> {
    /// Without the comment and the space around it.
    pub(super) range: Range<usize>,
    pub(super) comment: &'t str,
    /// The number before a colon.
    pub(super) time: Option<f64>,
    pub(super) content: Content,
    /// Whether a logger's tag stands before it.
    is_tagged: bool,
}

fn is_space(character: char) -> bool {
    character.is_whitespace() || character == '\u{1A}'
}

/// What stands between the steps of a list, as Python or JSON print it.
fn is_punctuation(character: char) -> bool {
    is_space(character) || "[],'\"".contains(character)
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        && !word.contains(|c: char| c.is_control() || "()[]{}:=,|\"".contains(c))
}

/// Takes off one tag of a logger: `[planner-1]`, `planner |`, a date or a time, or a level.
fn without_tag(text: &str) -> Option<&str> {
    const LEVELS: [&str; 4] = ["INFO", "DEBUG", "WARN", "WARNING"];
    let (word, after) = text.split_once(is_space).unwrap_or((text, ""));
    let is_stamp = word.starts_with(|first: char| first.is_ascii_digit())
        && word
            .chars()
            .all(|c| c.is_ascii_digit() || "-:.,/TZ+".contains(c))
        && word.matches([':', '-', '/']).count() >= 2;
    let mut fields = text.splitn(3, ':');
    let rest = if let Some((tag, rest)) = text
        .strip_prefix('[')
        .and_then(|inner| inner.split_once(']'))
    {
        Some(rest).filter(|_| !tag.contains('('))?
    } else if LEVELS.contains(&word.trim_end_matches(':')) || is_stamp {
        after
    } else if fields.next().is_some_and(|level| LEVELS.contains(&level)) {
        // Python's default is `INFO:name:message`.
        fields.nth(1)?
    } else if let Some(rest) = after.trim_start().strip_prefix('|') {
        rest
    } else {
        // The logger's name may stand before the level.
        let (_, rest) = text
            .split_once(" - ")
            .filter(|(name, _)| is_name(name) && !name.contains(is_space))?;
        LEVELS
            .iter()
            .any(|level| rest.starts_with(level))
            .then_some(rest)?
    };
    let rest = rest.trim_start_matches(':').trim_start();
    Some(rest.strip_prefix("- ").unwrap_or(rest))
}

fn without_tags(text: &str) -> &str {
    std::iter::successors(Some(text), |text| without_tag(text))
        .last()
        .unwrap_or(text)
}

/// Takes off a step number or a time, such as `step 3:`, `1.`, `0.000:` or `-`.
fn without_label(text: &str) -> (Option<f64>, &str) {
    let after_word = text
        .split_once(is_space)
        .filter(|(word, _)| word.eq_ignore_ascii_case("step"));
    let numbered = after_word.map_or(text, |(_, rest)| rest.trim_start());
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = &numbered[..numbered.len() - rest.len()];
    if let Some((time, rest)) = number.parse().ok().zip(rest.trim_start().strip_prefix(':')) {
        (Some(time), rest.trim_start())
    } else if number.starts_with(|c: char| c.is_ascii_digit())
        && rest.starts_with(|c| is_space(c) || c == '(' || c == ')')
    {
        (None, rest.trim_start_matches(')').trim_start())
    } else {
        (
            None,
            text.strip_prefix("- ")
                .or(text.strip_prefix("* "))
                .unwrap_or(text)
                .trim_start(),
        )
    }
}

/// Takes off a duration, such as `[1.0]`. LPG has a `;` within it, so its end may be gone.
fn without_duration(text: &str) -> &str {
    match text.strip_prefix('[') {
        Some(inner) => inner
            .split_once(']')
            .map_or("", |(_, rest)| rest.trim_start()),
        None => text,
    }
}

struct Scanner<'t> {
    text: &'t str,
    /// Where it ends in the file.
    end: usize,
}

impl Scanner<'_> {
    /// `from` and `after` are endings of the text, between which the step is written.
    fn step<'w>(
        &self,
        mut words: impl Iterator<Item = &'w str>,
        from: &str,
        after: &str,
    ) -> Option<Step> {
        let span = Span {
            file: 0,
            start: (self.end - from.len()) as u32,
            end: (self.end - after.len()) as u32,
        };
        Some(Step {
            action: words.next()?.to_lowercase(),
            arguments: words.map(str::to_lowercase).collect(),
            span,
        })
    }

    fn lists(&self) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        let mut rest = self.text.trim_start_matches(is_punctuation);
        while !rest.is_empty() {
            let (inner, after) = rest
                .strip_prefix('(')?
                .split_once(')')
                .filter(|(inner, _)| !inner.contains('('))?;
            let words = inner.split(|c: char| c.is_whitespace() || ",[]".contains(c));
            steps.push(self.step(words.filter(|word| !word.is_empty()), rest, after)?);
            rest = without_label(
                without_duration(after.trim_start()).trim_start_matches(is_punctuation),
            )
            .1;
        }
        Some(steps)
    }

    /// The first of some calls, and what follows it. In a list, a name alone is one too.
    fn call<'t>(&self, text: &'t str, is_listed: bool) -> Option<(Step, &'t str)> {
        let (head, opened) = text.split_at(text.find(['(', '[', ',', ']']).unwrap_or(text.len()));
        let (words, after): (Vec<_>, _) = match opened.chars().next() {
            Some(opening @ ('(' | '[')) => {
                let (inner, after) =
                    opened[1..].split_once(if opening == '(' { ')' } else { ']' })?;
                let is_number = inner.parse::<f64>().is_ok();
                let arguments = inner.split([',', ' ']).filter(|word| !word.is_empty());
                match opening {
                    // That is a duration.
                    '[' if is_number => return None,
                    '(' if is_number && head.ends_with(is_space) => {
                        (head.split_whitespace().collect(), after)
                    }
                    _ => ([head].into_iter().chain(arguments).collect(), after),
                }
            }
            _ if is_listed => (vec![head.trim_end()], opened),
            _ => return None,
        };
        let are_names = words
            .iter()
            .all(|word| is_name(word) && !word.contains(is_space));
        Some((
            self.step(words.into_iter().filter(|_| are_names), text, after)?,
            after,
        ))
    }

    fn calls(&self) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        let unwrapped = self.text.strip_prefix("SequentialPlan(");
        let listed = unwrapped.unwrap_or(self.text).strip_prefix('[');
        let mut rest = listed.unwrap_or(self.text);
        loop {
            rest = rest.trim_start_matches(|c| is_space(c) || c == ',' || c == ']');
            if rest.is_empty() || unwrapped.is_some() && rest == ")" {
                return (listed.is_some() || !steps.is_empty()).then_some(steps);
            }
            let (step, after) = self.call(rest, listed.is_some())?;
            steps.push(step);
            rest = without_duration(after.trim_start());
        }
    }

    fn bare(&self) -> Option<Vec<Step>> {
        let (words, duration) = self
            .text
            .split_at(self.text.find('[').unwrap_or(self.text.len()));
        let is_step =
            words.split_whitespace().all(is_name) && without_duration(duration).is_empty();
        Some(vec![
            self.step(words.split_whitespace(), self.text, duration)
                .filter(|_| is_step)?,
        ])
    }

    fn content(&self) -> Content {
        if self.text.is_empty() {
            Content::Blank
        } else if self
            .text
            .trim_start_matches(is_punctuation)
            .starts_with('(')
        {
            self.lists()
                .map_or(Content::Broken, |steps| Content::Steps(Form::List, steps))
        } else if let Some(steps) = self.calls() {
            Content::Steps(Form::Call, steps)
        } else {
            self.bare()
                .map_or(Content::Other, |steps| Content::Steps(Form::Bare, steps))
        }
    }
}

/// The lines of a text. A step in parentheses may run over several.
pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let line_end = |from: usize| text[from..].find('\n').map_or(text.len(), |at| from + at);
        let mut end = line_end(start);
        let (mut code, comment) = text[start..end]
            .split_once(';')
            .unwrap_or((&text[start..end], ""));
        if without_label(code.trim_matches(is_space))
            .1
            .starts_with('(')
            && code.rfind('(') > code.rfind(')')
            && comment.is_empty()
            && let Some(next) = text[end..]
                .find(['(', ')', ';'])
                .filter(|&at| text[end + at..].starts_with(')'))
        {
            end = line_end(end + next);
            code = text[start..end].split(';').next().unwrap_or_default();
        }
        let code = code.trim_end_matches(is_space);
        let trimmed = code.trim_start_matches(is_space);
        let range = start + code.len() - trimmed.len()..start + code.len();
        let message = without_tags(trimmed);
        let (time, rest) = without_label(message);
        lines.push(Line {
            content: Scanner {
                text: rest,
                end: range.end,
            }
            .content(),
            range,
            comment,
            time,
            is_tagged: message.len() < trimmed.len(),
        });
        start = end + 1;
    }
    // Alone, `[rest]` is a list of steps and no tag.
    if let [line] = &mut lines
        .iter_mut()
        .filter(|line| !line.range.is_empty())
        .collect::<Vec<_>>()[..]
        && line.is_blank()
    {
        line.content = Scanner {
            text: &text[line.range.clone()],
            end: line.range.end,
        }
        .content();
    }
    // A tag is a sign of a log, where mere words are a message unless there is nothing else.
    if !lines
        .iter()
        .all(|line| line.is_blank() || line.is_tagged && line.form() == Some(Form::Bare))
    {
        for line in lines
            .iter_mut()
            .filter(|line| line.is_tagged && line.time.is_none())
        {
            if line.form() == Some(Form::Bare) {
                line.content = Content::Other;
            }
        }
    }
    lines
}
