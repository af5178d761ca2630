//! Tools that reach chats, other sessions and other models.

use std::sync::Arc;

use anyhow::{Context, Error, Result, bail, ensure};
use caravan_bots::{Media, MediaKind};
use jiff::Timestamp;

use super::kit::{Kit, lines};
use crate::agent::{history, prompt};
use crate::models::{Answer, Job, LiveText, Message, Order, Request, Wish};
use crate::outbox::{Letter, Place};
use crate::route::Route;
use crate::runs::Output;
use crate::schedule::zones;
use crate::services::Services;
use crate::text::{plain, say, shorten};
use crate::{people, sessions, triggers};

/// OpenAI's limit is 4,096.
const LONGEST_SPEECH: usize = 4000;
const MOST_SESSIONS_LISTED: usize = 200;

pub async fn send(kit: &Kit, route: &Route, markdown: String) -> Result<String> {
    ensure!(!markdown.trim().is_empty(), "the text is empty");
    kit.services.outbox.send(Letter::new(route, markdown).at(Place::Interim)).await?;
    Ok("Sent.".to_owned())
}

pub async fn send_to_group(kit: &Kit, name: &str, text: &str) -> Result<String> {
    let services = &kit.services;
    ensure!(!kit.origin.is_group(), "this works only in a private chat");
    let read = services
        .store
        .read(|reader| kit.actor.groups.keys().filter_map(|&id| people::get(reader, id).transpose()).collect());
    let mut groups: Vec<people::Party> = read.await?;
    groups.retain(|group| services.bots.serves(group));
    let is_meant = |group: &&people::Party| {
        group.name.to_lowercase() == name.trim().to_lowercase()
            || group.aliases.iter().any(|alias| alias.id == name.trim())
    };
    let [group] = groups.iter().filter(is_meant).collect::<Vec<_>>()[..] else {
        let known = groups.iter().map(|group| format!("{} (id {})", group.name, group.aliases[0].id));
        bail!("name exactly one of their groups:\n{}", lines(known));
    };
    let route = group.route_through(kit.actor.groups.get(&group.id).context("they have not written there")?.clone());
    send(kit, &route, format!("{}\n{text}", say!(route.language, "sent-for", name = kit.actor.name))).await
}

pub async fn speak(services: &Services, route: &Route, order: &Order, markdown: &str) -> Result<()> {
    ensure!(services.bots.abilities(route).is_some_and(|abilities| abilities.files), "this chat takes no sound");
    let (voice, text) = (services.tools.settings.tts_voice.as_deref(), shorten(&plain(markdown), LONGEST_SPEECH));
    let spoken = services.models.speak(order, voice, &text).await.context("the operator has not set TTS_MODEL")?;
    let bytes = spoken.map_err(|setback| Error::msg(plain(&setback.explain(route.language))))?;
    let extension =
        infer::get(&bytes).map(|kind| kind.extension()).filter(|extension| *extension != "opus").unwrap_or("ogg");
    services.outbox.send_file(route, Media { kind: MediaKind::Audio, name: format!("voice.{extension}"), bytes }).await
}

/// Leaves a message for a session, or with none a task for a subagent.
pub async fn start(kit: &Kit, session: Option<String>, text: String) -> Result<String> {
    let services = Arc::clone(&kit.services);
    ensure!(!kit.scope.is_background, "work in the background cannot start more of it");
    ensure!(
        session.as_deref().is_none_or(sessions::is_name),
        "a session's id has 1 to {} bytes",
        sessions::LONGEST_NAME
    );
    let text = if session.is_none() { prompt!(services.prompts, "tools/subagent", task = text) } else { text };
    let (origin, enabled) = (kit.origin.clone(), kit.scope.enabled.clone());
    let leave =
        move |tx: &mut _| triggers::leave(tx, &services, &origin, session.clone(), text.clone(), enabled.clone());
    ensure!(kit.services.store.write(leave).await?, "too much is going on in the background already");
    Ok("It has started. Its result will be sent to the chat, so do not wait for it.".to_owned())
}

pub async fn list_sessions(kit: &Kit) -> Result<String> {
    let names = kit.services.store.read(|reader| history::conversations(reader, kit.owner.id)).await?;
    Ok(lines(names.iter().take(MOST_SESSIONS_LISTED).map(|name| session_name(name))))
}

fn session_name(conversation: &str) -> String {
    sessions::name_in(conversation).map_or_else(|| format!("the chat {conversation}"), str::to_owned)
}

pub fn current_session(kit: &Kit) -> String {
    let now = zones::show(Timestamp::now(), kit.actor.zone.as_deref());
    let zone = if kit.actor.zone.is_none() { " The person's own time zone is not known." } else { "" };
    format!("This session is {}. It is now {now}.{zone}", session_name(&kit.origin.conversation))
}

pub async fn ask_model(kit: &Kit, order: &Order, prompt: String, model: Option<String>) -> Result<Output> {
    let models = &kit.services.models;
    let is_known = model.as_deref().is_none_or(|name| models.chains.model(name).is_some());
    ensure!(is_known, "the models are: {}", models.chains.shared_labels().join(", "));
    let request = Request { messages: vec![Message::User(prompt)], ..Request::default() };
    let (result, usage) =
        models.complete(order, Job::Ask(&request), &Wish { model, ..Wish::default() }, &LiveText::default()).await;
    let text = match result {
        Ok(Answer::Read(reply)) => reply.text,
        Ok(Answer::Body(_) | Answer::Forwarded) => String::new(),
        Err(setback) => format!("Error: {}", plain(&setback.explain(kit.origin.language))),
    };
    Ok(Output { text, usage, ..Output::default() })
}
