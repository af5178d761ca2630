//! A YAML file that is sent to the chat is saved as a workflow, and shown to no model: it may hold a key.

use caravan_bots::Message;
use futures_util::future::OptionFuture;

use super::workflows;
use crate::agent::workspace::decode;
use crate::chat::call::Call;
use crate::chat::commands::{self, Command};
use crate::chat::conversation::Turn;
use crate::chat::{intake, turn};
use crate::denial::{Denial, Granted};
use crate::oasis::language;
use crate::oasis::library::{self, Submission};
use crate::outbox::Place;
use crate::text::say;
use crate::topics::Source;

/// With any caption but `/oasis`, the files are what a question is about.
pub fn may_be_workflows(message: &Message) -> bool {
    let is_yaml = |file: &caravan_bots::Attachment| file.name.as_deref().and_then(library::stem).is_some();
    (1..=intake::MOST_FILES).contains(&message.attachments.len())
        && message.attachments.iter().all(is_yaml)
        && (message.text.trim().is_empty() || matches!(commands::parse(&message.text), Some((Command::Oasis, _))))
}

/// In a task of its own, so that commands are answered while files come down.
pub fn receive(call: &Call) -> Turn {
    let call = call.clone();
    Some(call.chats.work.clone().spawn(async move {
        if let Err(error) = call.conclude(save(&call).await).await {
            call.report(&error).await;
        }
    }))
}

async fn save(call: &Call) -> Granted<()> {
    let (language, Some(message)) = (call.language(), call.message()) else { return Ok(call.dismiss().await?) };
    let (caption, mut files) =
        (commands::parse(&message.text).filter(|_| message.forwarded_from.is_none()), Vec::new());
    for file in &message.attachments {
        let name = file.name.as_deref().unwrap_or_default();
        let failed = |error: anyhow::Error| {
            Denial::Invalid(say!(language, "media-failed", name = name, cause = format!("{error:#}")))
        };
        files.push((name, decode(&intake::download(call, file).await.map_err(failed)?)));
    }
    if caption.is_none() && !files.iter().any(|(_, text)| language::resembles_workflow(text)) {
        OptionFuture::from(turn::answer(call).await?).await;
        return Ok(());
    }
    call.may_manage().await.map_err(Denial::Forbidden)?;
    let question = caption.map(|(_, question)| question).filter(|question| !question.is_empty() && files.len() == 1);
    for (place, (name, text)) in files.iter().enumerate() {
        let submission = Submission { name, text, description: None, is_by_model: false };
        let letter = match (library::submit(&call.chats, &call.origin(), &submission).await, question) {
            (Ok((checked, _)), Some(question)) => {
                return super::run(call, Source::Saved(checked.saved.file()), question).await;
            }
            (Ok((checked, replaces)), None) => workflows::saved(call, &checked, replaces),
            (Err(denial), _) => call.letter(format!(
                "{} {}",
                say!(language, "workflow-not-saved", name = name),
                denial.explain(language)
            )),
        };
        if place + 1 < files.len() {
            call.chats.outbox.send(letter.at(Place::Interim)).await
        } else {
            call.send(letter).await
        }?;
    }
    Ok(())
}
