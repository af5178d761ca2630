//! Making a world, and what its owner and admins do with it.

use caravan_bots::markdown::escape;

use super::{CURRENT, Place, Press, actor, browsing, commit, reply};
use crate::chat::call::Call;
use crate::chat::commands::{Command, make, offers};
use crate::denial::Granted;
use crate::given::Given;
use crate::outbox::Letter;
use crate::store::{Reader, Tx};
use crate::text::{Language, say};
use crate::worlds::settings::{Draft, Settings};
use crate::worlds::world::{self, Role, Update};
use crate::worlds::{Actor, AgentId, Code, Done, broadcast, examples, feedback, guests};

const MOST_KEYS_SHOWN: usize = 20;

pub fn describe_draft(settings: &Settings, language: Language) -> String {
    let world =
        browsing::describe(&settings.terms, &settings.description, settings.session_template.max_turns, language);
    let labels = Vec::from_iter(settings.entry_profile_schema.fields.iter().map(|field| field.label.as_str()));
    format!("{world}\n{}", say!(language, "world-asks-for", fields = labels.join(" · ")))
}

pub async fn examples(call: &Call) -> Done<()> {
    let (language, mut lines, mut buttons) = (call.language(), Vec::new(), Vec::new());
    actor(call).await?.check_unconfined()?;
    for (place, (_, draft)) in examples::all(language).into_iter().enumerate() {
        let terms = draft.check(language)?.terms;
        lines.push(format!("**{}**\n{}", escape(&terms.display_name), escape(&terms.summary)));
        buttons.push(vec![Press::Example(place).button(&escape(&terms.display_name))]);
    }
    buttons.push(vec![Press::Draft.button(&say!(language, "button-draft"))]);
    reply(call, call.letter(lines.join("\n\n")).with_buttons(buttons)).await
}

async fn offer(call: &Call, draft: Draft) -> Done<()> {
    commit(call, &actor(call).await?, move |tx, call, actor| {
        actor.check_unconfined()?;
        offers::offer_world(tx, call.route(), draft.clone())
    })
    .await
}

pub async fn offer_example(call: &Call, place: usize) -> Done<()> {
    offer(call, examples::all(call.language()).into_iter().nth(place).map(|(_, draft)| draft).unwrap_or_default()).await
}

/// An example's name or a whole world in YAML needs no model.
pub async fn draft(call: &Call, text: &str) -> Done<()> {
    let language = call.language();
    actor(call).await?.check_unconfined()?;
    if let Some((_, draft)) = examples::all(language).into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
        return offer(call, draft).await;
    }
    if text.contains("displayName") {
        return offer(call, Draft::read(text, language)?).await;
    }
    make::start(call, Command::World, text).await.map_err(|denial| Code::Failed.because(denial.explain(language)))
}

pub fn create_here(tx: &mut Tx, call: &Call, draft: Draft) -> Granted<Letter> {
    let actor = Actor::load(tx, &call.chats.services, call.owner(), call.language(), None)?;
    let heading = world::create(tx, &actor, draft)?.heading;
    CURRENT.put(tx, actor.id(), "", &heading.key)?;
    let detail = world::find(tx, &actor, &heading.world_id)?.detail(tx, &actor)?;
    let mut letter = browsing::present(call, heading.key, &detail).at(call.in_place());
    letter.markdown += &format!("\n\n{}", say!(call.language(), "world-made"));
    Ok(letter)
}

/// A world is managed at the gateway that has it.
fn own(place: &Place) -> Done<String> {
    let elsewhere = || Code::Forbidden.because(say!(place.actor.language, "world-managers-only"));
    if place.actor.visit.is_none() { Ok(place.id.clone()) } else { Err(elsewhere()) }
}

fn panel(reader: &impl Reader, call: &Call, actor: &Actor, id: &str) -> Done<Letter> {
    let (world, language) = (world::configuration(reader, actor, id)?, call.language());
    let (number, is_enabled) = (world.heading.key, world.heading.enabled);
    let mut buttons = vec![
        vec![
            Press::Invite(number).button(&say!(language, "button-invite")),
            Press::Key(number).button(&say!(language, "button-key")),
        ],
        vec![Press::Broadcast(number).button(&say!(language, "button-broadcast"))],
    ];
    if world.heading.world_role == Some(Role::Owner) {
        let label = if is_enabled { say!(language, "button-disable") } else { say!(language, "button-enable") };
        buttons[1].push(Press::Enable(number, !is_enabled).button(&label));
    }
    for key in guests::keys(reader, actor, id)?.iter().rev().take(MOST_KEYS_SHOWN) {
        buttons.push(vec![Press::Dismiss(number, key.agent_id).button(&say!(
            language,
            "button-revoke-key",
            name = key.display_name
        ))]);
    }
    let mut text = describe_draft(&world.settings, language);
    text.extend(
        (!is_enabled)
            .then(|| format!("\n\n{}", say!(language, "world-disabled", name = world.settings.terms.display_name))),
    );
    Ok(call
        .letter(format!("{text}\n\n{}", say!(language, "world-manage-how")))
        .with_buttons(buttons)
        .at(call.in_place()))
}

/// Shows the world as its managers see it, after `change`.
async fn after(
    call: &Call,
    place: Place,
    change: impl Fn(&mut Tx, &Actor, &str) -> Done<()> + Send + 'static,
) -> Done<()> {
    let (id, number) = (own(&place)?, place.number);
    commit(call, &place.actor, move |tx, call, actor| {
        change(tx, actor, &id)?;
        CURRENT.put(tx, actor.id(), "", &number)?;
        panel(tx, call, actor, &id)
    })
    .await
}

pub async fn show(call: &Call, place: Place) -> Done<()> {
    after(call, place, |_, _, _| Ok(())).await
}

async fn update(call: &Call, place: Place, update: Update) -> Done<()> {
    after(call, place, move |tx, actor, id| world::update(tx, actor, id, update.clone()).map(drop)).await
}

pub async fn enable(call: &Call, place: Place, enabled: bool) -> Done<()> {
    update(call, place, Update { enabled: Given::Is(enabled), ..Update::default() }).await
}

pub async fn set(call: &Call, place: Place, yaml: &str) -> Done<()> {
    update(call, place, Update { changes: Given::Is(Draft::read(yaml, call.language())?), ..Update::default() }).await
}

pub async fn dismiss(call: &Call, place: Place, agent: AgentId) -> Done<()> {
    after(call, place, move |tx, actor, id| guests::dismiss(tx, actor, id, agent)).await
}

pub async fn invite(call: &Call, place: Place) -> Done<()> {
    let (invitation, language) = (guests::invite(&place.actor, &own(&place)?).await?, call.language());
    let heading = say!(language, "world-invitation", hours = invitation.valid_hours, code = invitation.code);
    let links = invitation.links.iter().map(|link| escape(link));
    reply(call, call.letter(Vec::from_iter([heading].into_iter().chain(links)).join("\n\n"))).await
}

pub async fn issue_key(call: &Call, place: Place, name: &str) -> Done<()> {
    let (id, name) = (own(&place)?, name.to_owned());
    commit(call, &place.actor, move |tx, call, actor| {
        let (issued, language) = (guests::issue_key(tx, actor, &id, Given::Is(name.clone()))?, call.language());
        let heading = say!(language, "world-key-made", name = issued.shown.display_name);
        let mut text = format!("{heading}\n\n`/world visit {} {}`", issued.url, issued.key);
        text.extend((!issued.is_public).then(|| format!("\n\n{}", say!(language, "world-key-local"))));
        Ok(call.letter(text))
    })
    .await
}

pub async fn broadcast(call: &Call, place: Place, text: &str) -> Done<()> {
    let message = broadcast::Message {
        id: Some(call.entry.id),
        message: Given::Is(text.to_owned()),
        ..broadcast::Message::default()
    };
    let receipt = broadcast::send(&place.actor, &own(&place)?, message).await?;
    let (made, failed) = (receipt.created_count, receipt.failed_count);
    reply(call, call.letter(say!(call.language(), "world-broadcast-made", made = made, failed = failed))).await
}

pub async fn feedback(call: &Call, text: &str) -> Done<()> {
    let report = feedback::Report { message: Some(text.to_owned()), ..feedback::Report::default() };
    commit(call, &actor(call).await?, move |tx, call, actor| {
        feedback::submit(tx, actor, report.clone())?;
        Ok(call.letter(say!(call.language(), "world-feedback-sent")))
    })
    .await
}
