//! Lists, shows and deletes the chat's saved workflows.

use caravan_bots::markdown::escape;

use super::Press;
use crate::chat::call::Call;
use crate::denial::{Denial, Granted};
use crate::oasis::Plan;
use crate::oasis::library::{self, Checked, Saved};
use crate::outbox::Letter;
use crate::text::{Language, digest, say, shorten};

const MOST_BUTTONS: usize = 40;
const LONGEST_LABEL: usize = 32;
const LONGEST_LINE: usize = 80;

/// Of the workflow that a button means.
pub async fn file(call: &Call, hash: u64) -> Granted<String> {
    let all = call.chats.store.read(|reader| library::list(reader, call.owner())).await?;
    let found = all.iter().find(|saved| digest(&saved.name) == hash);
    found.map(Saved::file).ok_or_else(|| Denial::Missing(say!(call.language(), "workflow-gone")))
}

pub async fn list(call: &Call) -> Granted<()> {
    let (language, all) = (call.language(), call.chats.store.read(|reader| library::list(reader, call.owner())).await?);
    let line =
        |saved: &Saved| format!("- **{}** {}", escape(&saved.name), escape(&shorten(&saved.description, LONGEST_LINE)));
    let heading = if all.is_empty() { say!(language, "workflows-none") } else { say!(language, "workflows-heading") };
    let text = format!(
        "{heading}\n{}\n\n{}",
        Vec::from_iter(all.iter().map(line)).join("\n"),
        say!(language, "workflows-how")
    );
    let buttons = all
        .iter()
        .take(MOST_BUTTONS)
        .map(|saved| Press::Workflow(digest(&saved.name)).button(&escape(&shorten(&saved.name, LONGEST_LABEL))));
    let buttons = Vec::from_iter(buttons.chain([Press::Make.button(&say!(language, "button-make"))]));
    Ok(call.send(call.letter(text).with_buttons(buttons.chunks(2).map(<[_]>::to_vec).collect())).await?)
}

pub fn describe(saved: &Saved, plan: &Plan, language: Language) -> String {
    format!("**{}** {}\n\n{}", escape(&saved.name), escape(&saved.description), plan.outline(language))
}

fn run_button(saved: &Saved, language: Language) -> caravan_bots::Button {
    Press::Run(digest(&saved.name)).button(&say!(language, "button-run"))
}

pub fn saved(call: &Call, Checked { saved, plan, .. }: &Checked, replaces: bool) -> Letter {
    let (language, name) = (call.language(), &saved.name);
    let heading = if replaces {
        say!(language, "workflow-replaced", name = name)
    } else {
        say!(language, "workflow-saved", name = name)
    };
    call.letter(format!("{heading}\n\n{}", plan.outline(language)))
        .with_buttons(vec![vec![run_button(saved, language)]])
}

/// One that can no longer be run, since a model or provider has gone, can still be deleted.
pub async fn show(call: &Call, name: &str) -> Granted<()> {
    let (owner, language) = (call.owner(), call.language());
    let read = call.chats.store.try_read(|reader| {
        let saved = library::find(reader, owner, language, name)?;
        let plan = library::compile(reader, &call.chats, owner, language, &library::text(reader, owner, &saved)?);
        Ok((plan.map_or_else(|denial| denial.explain(language), |plan| describe(&saved, &plan, language)), saved))
    });
    let (text, saved) = read.await?;
    let buttons =
        vec![run_button(&saved, language), Press::Delete(digest(&saved.name)).button(&say!(language, "button-delete"))];
    Ok(call.send(call.letter(text).with_buttons(vec![buttons])).await?)
}

pub async fn ask_question(call: &Call, file: &str) -> Granted<()> {
    let question = say!(call.language(), "oasis-awaiting-run", name = call.entry.sender.name, workflow = file);
    super::ask_for(call, &format!("run {file}"), question).await
}

pub async fn delete(call: &Call, name: String) -> Granted<()> {
    call.may_manage().await.map_err(Denial::Forbidden)?;
    call.attempt(move |tx, call| {
        let saved = library::remove(tx, call.owner(), call.language(), &name)?;
        Ok(Some(call.letter(say!(call.language(), "workflow-deleted", name = saved.name))))
    })
    .await
}
