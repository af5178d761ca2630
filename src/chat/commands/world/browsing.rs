//! Looking at worlds: all of them, one's own, and one by itself.

use caravan_bots::markdown::escape;
use caravan_bots::{Button, Keyboard};

use super::{CURRENT, Place, Press, actor, commit, reply};
use crate::chat::call::Call;
use crate::outbox::Letter;
use crate::store::{self, Reader};
use crate::text::{Language, one_line, say, shorten};
use crate::worlds::members::{self, Status};
use crate::worlds::search::Query;
use crate::worlds::settings::Terms;
use crate::worlds::world::{self, Detail};
use crate::worlds::{Actor, Code, Done, accounts, visits};

const LONGEST_LABEL: usize = 40;
const MOST_OWN: usize = 40;

fn opener(number: u64, name: &str) -> Vec<Button> {
    vec![Press::Show(number).button(&escape(&shorten(name, LONGEST_LABEL)))]
}

/// Those that the actor has joined, manages, visits or is a guest of, each by its number and name.
fn own(reader: &impl Reader, actor: &Actor) -> store::Result<Vec<(u64, String)>> {
    let mut own = Vec::new();
    for world in world::all(reader, actor)? {
        if actor.is_guest()
            || world.role_of(reader, actor.id())?.is_some()
            || members::of(reader, &world, actor.id())?.is_some()
        {
            own.push((world.key, world.name().to_owned()));
        }
    }
    own.extend(
        visits::all(reader, actor.id())?.iter().map(|visit| (visit.id, format!("{} ({})", visit.name, visit.host()))),
    );
    Ok(own)
}

pub async fn home(call: &Call) -> Done<()> {
    commit(call, &actor(call).await?, |tx, call, actor| {
        let (language, agent) = (call.language(), accounts::open(tx, actor.id())?.agent_id);
        let requests = vec![
            Press::Requests.button(&say!(language, "button-requests")),
            Press::Modes.button(&say!(language, "button-auto-accept")),
        ];
        if actor.is_guest() {
            let worlds = own(tx, actor)?.into_iter().map(|(number, name)| opener(number, &name));
            return Ok(call
                .letter(say!(language, "world-guest-intro"))
                .with_buttons(worlds.chain([requests]).collect()));
        }
        let buttons = vec![
            vec![
                Press::Browse(1).button(&say!(language, "button-browse")),
                Press::Mine.button(&say!(language, "button-my-worlds")),
            ],
            vec![
                Press::Draft.button(&say!(language, "button-make")),
                Press::Examples.button(&say!(language, "button-examples")),
            ],
            requests,
        ];
        Ok(call.letter(say!(language, "world-intro", agent = agent.to_string())).with_buttons(buttons))
    })
    .await
}

fn none_found(call: &Call) -> Letter {
    let language = call.language();
    let buttons = vec![
        Press::Draft.button(&say!(language, "button-make")),
        Press::Examples.button(&say!(language, "button-examples")),
    ];
    call.letter(say!(language, "world-none-found")).with_buttons(vec![buttons])
}

pub async fn browse(call: &Call, words: &str, page: usize) -> Done<()> {
    let query = Query { query: Some(words.to_owned()), page: Some(page), ..Query::default() };
    let (found, language) = (actor(call).await?.search(&query).await?, call.language());
    if found.worlds.is_empty() {
        return reply(call, none_found(call)).await;
    }
    let lines = found.worlds.iter().map(|world| {
        let count = world.heading.stats.total_participants;
        say!(language, "world-listed", name = world.display_name, count = count, summary = world.summary)
    });
    let more = (found.has_more && words.is_empty())
        .then(|| vec![Press::Browse(page + 1).button(&say!(language, "button-more"))]);
    let buttons = found.worlds.iter().map(|world| opener(world.heading.key, &world.display_name)).chain(more);
    reply(call, call.letter(Vec::from_iter(lines).join("\n\n")).with_buttons(buttons.collect())).await
}

pub async fn mine(call: &Call) -> Done<()> {
    let actor = actor(call).await?;
    let own = actor.read(|reader| Ok(own(reader, &actor)?)).await?;
    let buttons: Keyboard = own.iter().rev().take(MOST_OWN).map(|(number, name)| opener(*number, name)).collect();
    let listing = call.letter(say!(call.language(), "world-yours")).with_buttons(buttons);
    reply(call, if own.is_empty() { none_found(call) } else { listing }).await
}

/// By its id or its name.
pub async fn named(call: &Call, name: &str) -> Done<Place> {
    let (actor, sought) = (actor(call).await?, one_line(name).to_lowercase());
    let read = actor.read(|reader| {
        let here = world::all(reader, &actor)?.into_iter().map(|world| (world.key, world.name().to_owned(), world.id));
        let away = visits::all(reader, actor.id())?.into_iter().map(|visit| (visit.id, visit.name, visit.world_id));
        let mut found =
            Vec::from_iter(here.chain(away).filter(|(_, name, id)| *id == sought || name.to_lowercase() == sought));
        match found.pop() {
            Some((number, ..)) if found.is_empty() => Ok(number),
            Some(_) => Err(Code::WorldNotFound.because(say!(call.language(), "world-ambiguous", name = name))),
            None => Err(Code::WorldNotFound.because(say!(call.language(), "world-not-found", id = shorten(name, 100)))),
        }
    });
    Place::of(call, read.await?).await
}

/// What a world is and how it is played, as Markdown.
pub fn describe(terms: &Terms, description: &str, max_turns: usize, language: Language) -> String {
    let rules = [
        say!(language, "world-rules", text = terms.interaction_rules, count = max_turns),
        say!(language, "world-prohibited", text = terms.prohibited_rules),
        say!(language, "world-rated", text = terms.rating_rules),
    ];
    let (name, summary) = (escape(&terms.display_name), escape(&terms.summary));
    format!("🌍 **{name}**\n{summary}\n\n{}\n\n{}", escape(description), rules.join("\n"))
}

pub fn present(call: &Call, number: u64, detail: &Detail) -> Letter {
    let (language, heading) = (call.language(), &detail.heading);
    let mut lines = vec![
        describe(&detail.terms, &detail.description, detail.session_template.max_turns, language),
        say!(
            language,
            "world-counts",
            members = heading.stats.total_participants,
            talks = heading.stats.total_conversation_count
        ),
    ];
    lines.extend((!heading.enabled).then(|| say!(language, "world-disabled", name = detail.terms.display_name)));
    let profile = Press::Join(number).button(&say!(language, "button-update-profile"));
    let leave = Press::Leave(number).button(&say!(language, "button-leave"));
    let mut buttons = match detail.membership.as_ref().map(|membership| membership.status) {
        None => vec![vec![Press::Join(number).button(&say!(language, "button-join-world"))]],
        Some(Status::Active) => {
            vec![vec![Press::Find(number).button(&say!(language, "button-find-people"))], vec![profile, leave]]
        }
        Some(_) => vec![vec![profile, leave]],
    };
    // The key of a world elsewhere is not sent, so only one of this gateway's is managed from here.
    if heading.world_role.is_some() && heading.key == number {
        buttons.push(vec![
            Press::Invite(number).button(&say!(language, "button-invite")),
            Press::Manage(number).button(&say!(language, "button-manage")),
        ]);
    }
    call.letter(lines.join("\n\n")).with_buttons(buttons)
}

pub async fn show(call: &Call, place: Place) -> Done<()> {
    let (number, detail) = (place.number, place.actor.detail(&place.id).await?);
    commit(call, &place.actor, move |tx, call, actor| {
        CURRENT.put(tx, actor.id(), "", &number)?;
        Ok(present(call, number, &detail))
    })
    .await
}

pub async fn visit(call: &Call, text: &str) -> Done<()> {
    let mut words = text.split_whitespace().map(|word| word.trim_matches(['`', '<', '>']));
    let (address, key) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let visit = visits::begin(&actor(call).await?, address, key).await?;
    show(call, Place::of(call, visit.id).await?).await
}
