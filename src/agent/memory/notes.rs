//! The Markdown files of a workspace that are its memory, laid out as OpenClaw's are.

use crate::agent::workspace::{Entry, Workspace};
use crate::agent::{Prompts, prompt};

pub const MEMORY: &str = "MEMORY.md";
/// Those that every prompt holds, with the most characters of each. The one that changes most comes last.
const ALWAYS_READ: [(&str, usize); 6] = [
    ("AGENTS.md", 20_000),
    ("SOUL.md", 20_000),
    ("IDENTITY.md", 4000),
    ("SYNC.md", 4000),
    ("USER.md", 4000),
    (MEMORY, 20_000),
];
const MOST_CHARACTERS: usize = 60_000;
/// Those that are only searched.
const FOLDERS: [&str; 4] = ["memory/", "diary/", "tasks/", "agents/"];
const LARGEST_NOTE: u64 = 4 << 20;
const PASSAGE_BYTES: usize = 600;

pub fn files(workspace: &Workspace) -> Vec<Entry> {
    let linked = workspace.names("").unwrap_or_default().into_iter().filter(|name| name.starts_with("linked-"));
    let folders = FOLDERS.map(str::to_owned).into_iter().chain(linked);
    let all = workspace.files("", 0).into_iter().chain(folders.flat_map(|folder| workspace.files(&folder, 3)));
    all.filter(|file| file.path.to_lowercase().ends_with(".md") && file.bytes <= LARGEST_NOTE).collect()
}

/// Each item of a list and each paragraph, so that a search finds one fact and not its whole file.
pub fn passages(text: &str) -> Vec<String> {
    let mut passages: Vec<String> = vec![String::new()];
    for line in text.lines() {
        let starts_anew = line.trim().is_empty() || line.starts_with(['#', '-', '*']);
        match passages.last_mut().filter(|open| open.is_empty() || !starts_anew && open.len() < PASSAGE_BYTES) {
            Some(open) => *open = format!("{open}\n{line}").trim().to_owned(),
            None => passages.push(line.trim().to_owned()),
        }
    }
    passages.retain(|passage| !passage.is_empty());
    passages
}

/// The part of a system prompt that a workspace gives. An agent's own copy of a file, under `agents/<id>/`, outranks it.
pub fn for_prompt(prompts: &Prompts, workspace: &Workspace, agent: &str) -> Vec<String> {
    let (mut room, mut sections) = (MOST_CHARACTERS, Vec::new());
    let (own, shared) =
        (workspace.names(&format!("agents/{agent}")).unwrap_or_default(), workspace.names("").unwrap_or_default());
    for (name, most) in ALWAYS_READ {
        let find = |names: &'_ [String]| names.iter().find(|found| found.eq_ignore_ascii_case(name)).cloned();
        let own =
            find(&own).filter(|_| name != MEMORY && !agent.is_empty()).map(|found| format!("agents/{agent}/{found}"));
        let text = own
            .or(find(&shared))
            .and_then(|path| workspace.read_end(&path, 5 * most as u64, name == MEMORY).ok())
            .unwrap_or_default();
        let (text, most) = (text.trim(), most.min(room));
        let surplus = text.chars().count().saturating_sub(most);
        // New memories are added at the end.
        let shown: String =
            if name == MEMORY { text.chars().skip(surplus).collect() } else { text.chars().take(most).collect() };
        room -= shown.chars().count();
        let cut = if surplus > 0 { prompt!(prompts, "agent/file-cut") } else { String::new() };
        sections.extend(
            (!shown.is_empty())
                .then(|| prompt!(prompts, "agent/file", name = name, text = shown, cut = cut).trim_end().to_owned()),
        );
    }
    sections
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_notes() {
        crate::fuzz::fuzz(
            &["# İstanbul\n\n- likes 绿茶 and \"tea\"\n* NEAR(a b)\n\nA paragraph\nof two lines."],
            |text| {
                let ink = |text: &str| String::from_iter(text.split_whitespace());
                assert_eq!(ink(&passages(text).concat()), ink(text));
                assert!(!super::super::excerpt(text, &super::super::words::of_query(text)).contains('\n'));
                true
            },
        );
    }
}
