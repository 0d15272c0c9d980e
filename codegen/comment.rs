//! A function's doc comment: its text, and then these tags, each of which may go on in indented lines.
//!
//! ```text
//! @size: what the parameter is
//! Returns: what the result is; for a plain getter it can be the whole comment
//! Calls: cuMemAlloc, cuMemFree
//! ```

pub const RETURNS: &str = "Returns";
const CALLS: &str = "Calls";

#[derive(Clone, Default)]
pub struct Comment {
    lines: Vec<String>,
    pub tags: Vec<(String, String)>,
}

impl Comment {
    pub fn parse(doc: Vec<String>) -> Result<Self, String> {
        let mut comment = Self::default();
        for line in doc {
            let is_tag = |(name, _): &(&str, &str)| name.starts_with('@') || [RETURNS, CALLS].contains(name);
            match (line.trim().split_once(": ").filter(is_tag), comment.tags.last_mut()) {
                (Some((name, text)), _) => comment.tags.push((name.into(), text.into())),
                (None, Some((_, text))) if line.starts_with("  ") => *text += &format!(" {}", line.trim()),
                (None, Some(_)) => return Err(format!("{line:?} follows a tag, but is neither a tag nor indented")),
                (None, None) => comment.lines.push(line),
            }
        }
        comment.lines.pop_if(|line| line.is_empty());
        Ok(comment)
    }

    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|(known, _)| known == name).map(|(_, text)| text.as_str())
    }

    pub fn calls(&self) -> Vec<&str> {
        self.tag(CALLS).map(|calls| calls.split(',').map(str::trim).collect()).unwrap_or_default()
    }

    /// The text of the reference.
    pub fn description(&self) -> Vec<String> {
        let mut lines = self.lines.clone();
        if let Some(result) = self.tag(RETURNS).filter(|_| lines.is_empty()) {
            let mut characters = result.chars();
            lines.push(
                characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).chain(['.']).collect(),
            );
        }
        let calls: Vec<_> = self.calls().iter().map(|call| format!("`{call}`")).collect();
        if !calls.is_empty() {
            lines.extend([String::new(), format!("CUDA calls: {}.", calls.join(", "))]);
        }
        lines
    }
}
