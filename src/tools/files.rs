//! The file tools, and where long results go.

use std::io;

use anyhow::{Context, Result};
use caravan_bots::Media;
use tokio::task::{block_in_place, spawn_blocking};

use super::kit::{Kit, lines};
use crate::agent::memory::OUTPUTS;
use crate::agent::workspace::{SHARED, Workspace};
use crate::agent::{Prompts, prompt};
use crate::documents;
use crate::models::{Order, ToolCall};
use crate::runs::{CallId, Output};
use crate::senses::{self, Percept};

const MOST_OUTPUTS_KEPT: usize = 50;
const LISTED_DEPTH: usize = 3;

pub fn list(kit: &Kit, folder: &str) -> Result<String> {
    let (workspace, folder) = (kit.workspace()?, folder.trim_end_matches('/'));
    workspace.names(folder).with_context(|| folder.to_owned())?;
    let folder = workspace.relative(folder).display().to_string();
    let files = workspace.files(&if folder.is_empty() { folder } else { folder + "/" }, LISTED_DEPTH);
    Ok(lines(files.into_iter().map(|file| format!("{} ({} bytes)", file.path, file.bytes))))
}

fn bytes_of(kit: &Kit, name: &str) -> Result<Vec<u8>> {
    block_in_place(|| kit.workspace()?.read(name).with_context(|| name.to_owned()))
}

pub async fn read(kit: &Kit, name: &str, offset: usize, order: &Order) -> Result<Output> {
    let (services, bytes) = (&kit.services, bytes_of(kit, name)?);
    Ok(match senses::perceive(services, order, kit.origin.language, name, &bytes).await? {
        Percept::Text(text) | Percept::Speech(text) => {
            page(&services.prompts, name, &text, offset, services.tools.settings.longest_output).into()
        }
        Percept::Media(_) if !kit.allowance.take_picture() => {
            "This turn has been shown all the pictures that it may.".to_owned().into()
        }
        Percept::Media(media) => Output { text: format!("{name} follows."), media: vec![media], ..Output::default() },
        Percept::Opaque => {
            format!("{name} is not UTF-8 text. It has {} bytes, and a command may be able to read it.", bytes.len())
                .into()
        }
    })
}

/// At most `most` characters of a file's text, and where the rest begins.
pub fn page(prompts: &Prompts, name: &str, text: &str, offset: usize, most: usize) -> String {
    let mut characters = text.chars().skip(offset);
    let shown: String = characters.by_ref().take(most).collect();
    match characters.next() {
        Some(_) => prompt!(prompts, "tools/more-follows", text = shown, name = name, offset = offset + most),
        None if shown.is_empty() => "There is no text here.".to_owned(),
        None => shown,
    }
}

/// A group's ordinary members are given a handle on its shared folder alone.
pub async fn change(
    kit: &Kit,
    name: String,
    change: impl FnOnce(&Workspace, &str) -> io::Result<()> + Send + 'static,
) -> Result<String> {
    let mut place = kit.workspace()?;
    let mut path = place.relative(&name).display().to_string();
    if let Err(refusal) = kit.may_manage().await {
        let inside = path.trim_start_matches("./").strip_prefix(&format!("{SHARED}/"));
        path = inside.with_context(|| format!("{refusal} Files in {SHARED}/ may be changed."))?.to_owned();
        place = place.folder(SHARED)?;
    }
    spawn_blocking(move || change(&place, &path)).await?.with_context(|| name.clone())?;
    Ok(format!("Done: {name}"))
}

/// The file keeps its own line ends.
pub fn edit(place: &Workspace, name: &str, old: &str, new: &str) -> io::Result<()> {
    let text = String::from_utf8(place.read(name)?).map_err(io::Error::other)?;
    let as_in_file = |piece: &str| {
        if text.contains("\r\n") { piece.replace("\r\n", "\n").replace('\n', "\r\n") } else { piece.to_owned() }
    };
    let old = if text.contains(old) { old.to_owned() } else { as_in_file(old) };
    match text.matches(&old).count() {
        1 => place.write(name, text.replacen(&old, &as_in_file(new), 1).as_bytes()),
        count => Err(io::Error::other(format!("old_text stands there {count} times, and must stand there once"))),
    }
}

impl ToolCall {
    /// The tool's name and the file, if it writes, sends or deletes one.
    pub fn file(&self) -> Option<(String, String)> {
        #[derive(serde::Deserialize)]
        struct Arguments {
            filename: String,
        }
        let (name, arguments) = super::unwrap(self).ok().filter(|(name, _)| name != "read_file")?;
        Some((name.into_owned(), serde_json::from_str::<Arguments>(&arguments).ok()?.filename))
    }
}

pub async fn send(kit: &Kit, name: &str) -> Result<String> {
    let (workspace, bytes) = (kit.workspace()?, bytes_of(kit, name)?);
    anyhow::ensure!(!bytes.is_empty(), "{name} is empty");
    let takes_files = |route: &_| kit.services.bots.abilities(route).is_some_and(|abilities| abilities.files);
    let Some(route) = kit.route().ok().filter(takes_files) else {
        return Ok(format!(
            "This chat takes no files. It is at {}",
            workspace.path().join(workspace.relative(name)).display()
        ));
    };
    let name = name.rsplit('/').next().unwrap_or(name).trim().to_owned();
    kit.services.outbox.send_file(&route, Media { kind: documents::kind_of(&bytes), name, bytes }).await?;
    Ok("Sent.".to_owned())
}

/// A long result goes to a file, and the model is shown its head and its tail.
pub fn fit(kit: &Kit, (run, call): CallId, output: Output) -> Result<Output> {
    let (text, most) = (&output.text, kit.services.tools.settings.longest_output);
    let count = text.chars().count().saturating_sub(most);
    if count == 0 {
        return Ok(output);
    }
    let (workspace, path) = (kit.workspace()?, format!("{OUTPUTS}{run}-{call}.txt"));
    let mut kept = workspace.files(OUTPUTS, 0);
    kept.sort_by_key(|file| std::cmp::Reverse(file.modified));
    kept.iter().skip(MOST_OUTPUTS_KEPT).for_each(|file| drop(workspace.remove(&file.path)));
    block_in_place(|| workspace.write(&path, text.as_bytes()))?;
    let (head, tail): (String, String) =
        (text.chars().take(most - most / 4).collect(), text.chars().skip(count + most - most / 4).collect());
    Ok(Output {
        text: prompt!(kit.services.prompts, "tools/spilled", head = head, count = count, path = path, tail = tail),
        ..output
    })
}
