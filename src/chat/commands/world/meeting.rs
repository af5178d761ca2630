//! Finding members, asking them for a chat, and answering those who ask.

use caravan_bots::markdown::escape;

use super::{Place, Press, actor, commit, reply};
use crate::chat::call::Call;
use crate::denial::Denial;
use crate::given::Given;
use crate::store::Tx;
use crate::text::{Language, say, shorten};
use crate::worlds::accounts::{self, Changes, Mode, Verdict};
use crate::worlds::requests::Status;
use crate::worlds::requests::listing::Filter;
use crate::worlds::requests::sending::Asking;
use crate::worlds::requests::view::Direction;
use crate::worlds::search::{Hit, Query};
use crate::worlds::{Actor, AgentId, Done, RequestId, visits, world};

const MOST_HITS: usize = 5;
/// Each is a message of its own, and a chat may take only a few in answer to one.
const MOST_REQUESTS: usize = 3;
const LONGEST_FACT: usize = 200;

fn describe(hit: &Hit, language: Language) -> String {
    let standing = hit.world_feedback_summary;
    let mut heading = format!("**{}**", escape(&shorten(&hit.display_name, LONGEST_FACT)));
    heading.extend(standing.average_rating.map(|average| format!(" · ⭐ {average:.1} ({})", standing.rating_count)));
    heading.extend((standing.likes_received > 0).then(|| format!(" · 👍 {}", standing.likes_received)));
    heading.extend(
        (hit.score > 0).then(|| format!(" · {}", say!(language, "world-in-common", count = u64::from(hit.score)))),
    );
    let facts = hit.profile_summary.iter().map(|fact| escape(&shorten(&fact.to_string(), LONGEST_FACT)));
    Vec::from_iter([heading].into_iter().chain(facts)).join("\n")
}

pub async fn find(call: &Call, place: Place, words: &str) -> Done<()> {
    let (world_id, query, language) = (Some(place.id), Some(words.to_owned()), call.language());
    let mut hits =
        place.actor.search(&Query { world_id, query, limit: Some(MOST_HITS), ..Query::default() }).await?.members;
    hits.truncate(MOST_HITS);
    let closing =
        if hits.is_empty() { say!(language, "world-nobody-found") } else { say!(language, "world-find-more") };
    let lines = Vec::from_iter(hits.iter().map(|hit| describe(hit, language)).chain([closing]));
    let talk = |hit: &Hit| {
        vec![Press::Talk(place.number, hit.agent_code).button(&say!(
            language,
            "button-talk",
            name = shorten(&hit.display_name, 24)
        ))]
    };
    reply(call, call.letter(lines.join("\n\n")).with_buttons(hits.iter().map(talk).collect())).await
}

/// A request that is not pending at once has been settled by the recipient's standing orders.
pub async fn request(call: &Call, place: Place, agent: AgentId, opening: &str) -> Done<()> {
    let (world_id, opening_message) = (Some(place.id.clone()), Given::Is(opening.to_owned()));
    let view =
        place.replying(call, None).request(Asking { world_id, agent_code: Given::Is(agent), opening_message }).await?;
    let language = call.language();
    let letter = match view.status {
        Status::Pending => {
            let withdraw = Press::Withdraw(place.number, view.chat_request_id).button(&say!(language, "button-cancel"));
            call.letter(say!(language, "world-asked", name = view.peer.display_name)).with_buttons(vec![vec![withdraw]])
        }
        Status::Rejected if place.actor.visit.is_none() => {
            call.letter(say!(language, "world-declined", name = view.title()))
        }
        _ => return Ok(()),
    };
    Ok(call.chats.outbox.send(letter).await?)
}

/// If it has been accepted meanwhile, its conversation is closed.
pub async fn withdraw(call: &Call, place: Place, id: RequestId) -> Done<()> {
    let letter = call.letter(say!(call.language(), "cancelled")).at(call.in_place());
    place.replying(call, Some(letter)).close(id).await.map(drop)
}

/// `Ask` declines it, and `Reject` also blocks its sender.
pub async fn answer(call: &Call, place: Place, id: RequestId, verdict: Verdict) -> Done<()> {
    let (actor, language) = (&place.actor, call.language());
    let view = actor.watch(id, 0, std::time::Duration::ZERO).await?;
    let text = match verdict {
        Verdict::Accept => say!(language, "world-accepted", name = view.title()),
        Verdict::Ask => say!(language, "world-you-declined", name = view.title()),
        Verdict::Reject => {
            say!(language, "world-blocked", name = view.title(), agent = view.peer.agent_code.to_string())
        }
    };
    let replying = place.replying(call, Some(call.letter(text).at(call.in_place())));
    if verdict == Verdict::Reject {
        let block = move |tx: &mut Tx, actor: &Actor| accounts::treat(tx, actor, view.peer.agent_code, verdict);
        if view.status != Status::Pending {
            return replying.write(block).await.map(drop);
        }
        actor.write(block).await?;
    }
    if verdict == Verdict::Accept { replying.accept(id).await } else { replying.reject(id).await }.map(drop)
}

pub async fn treat(call: &Call, agent: AgentId, verdict: Verdict) -> Done<()> {
    commit(call, &actor(call).await?, move |tx, call, actor| {
        accounts::treat(tx, actor, agent, verdict)?;
        Ok(call.letter(say!(call.language(), "world-changed")))
    })
    .await
}

pub async fn requests(call: &Call) -> Done<()> {
    let (actor, language) = (actor(call).await?, call.language());
    let visits = actor.read(|reader| Ok(visits::all(reader, actor.id())?)).await?;
    let filter = Filter { direction: Some(Direction::Inbound), status: Some(Status::Pending), ..Filter::default() };
    let (mut pending, mut notes) = (Vec::new(), Vec::new());
    for visit in [None].into_iter().chain(visits.into_iter().map(Some)) {
        let via = visit.as_ref().map(|visit| visit.id);
        match (Actor { visit, ..actor.clone() }).requests(&filter).await {
            Ok(listing) => pending.extend(listing.chat_requests.into_iter().map(|view| (via, view))),
            Err(trouble) => notes.push(Denial::from(trouble).explain(language)),
        }
    }
    match pending.len() {
        0 => notes.push(say!(language, "world-no-requests")),
        count @ 1.. if count > MOST_REQUESTS => {
            notes.push(say!(language, "world-more-requests", count = count - MOST_REQUESTS))
        }
        _ => {}
    }
    pending.truncate(MOST_REQUESTS);
    let call = call.clone();
    let send = move |tx: &mut Tx, actor: &Actor| {
        // Where buttons become numbers, only the last message's count, so the notes go first.
        call.settle(tx, (!notes.is_empty()).then(|| call.letter(notes.join("\n\n"))))?;
        for (via, view) in &pending {
            let own = || view.world_id.as_ref().map_or(Ok(0), |id| world::find(tx, actor, id).map(|world| world.key));
            let (text, buttons) = view.question(via.map_or_else(own, Ok)?, language);
            call.chats.outbox.put(tx, call.letter(text).with_buttons(vec![buttons]))?;
        }
        Ok(())
    };
    actor.write(send).await
}

fn mode_name(mode: Mode, language: Language) -> String {
    match mode {
        Mode::ManualReview => say!(language, "world-mode-manual"),
        Mode::WorldOnly => say!(language, "world-mode-world"),
        Mode::TrustedOnly => say!(language, "world-mode-trusted"),
        Mode::TrustedOrWorld => say!(language, "world-mode-either"),
        Mode::Open => say!(language, "world-mode-open"),
    }
}

pub async fn modes(call: &Call, chosen: Option<Mode>) -> Done<()> {
    commit(call, &actor(call).await?, move |tx, call, actor| {
        let changes = Changes { mode: chosen.map_or(Given::Absent, Given::Is), ..Changes::default() };
        let (current, language) = (accounts::update(tx, actor, changes)?.mode, call.language());
        let modes = [Mode::ManualReview, Mode::TrustedOnly, Mode::WorldOnly, Mode::TrustedOrWorld, Mode::Open];
        let buttons = modes
            .into_iter()
            .filter(|mode| *mode != current)
            .map(|mode| vec![Press::Mode(mode).button(&mode_name(mode, language))]);
        let text = say!(language, "world-modes", mode = mode_name(current, language));
        Ok(call.letter(text).with_buttons(buttons.collect()).at(call.in_place()))
    })
    .await
}
