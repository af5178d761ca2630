//! `/world`: subcommands and buttons. A subcommand is about the world that was last shown.

mod browsing;
mod joining;
mod managing;
mod meeting;

pub use self::managing::{create_here, describe_draft};
use super::Command;
use crate::buttons::WorldPress as Press;
use crate::chat::awaiting;
use crate::chat::call::Call;
use crate::denial::Denial;
use crate::outbox::Letter;
use crate::store::{self, Records, Tx};
use crate::text::{first_word, say};
use crate::worlds::accounts::Verdict;
use crate::worlds::{Actor, AgentId, Code, Done, visits, world};

/// The number of the world that was last shown.
const CURRENT: Records<u64> = Records::new("world in view");

/// The caller in one world.
struct Place {
    actor: Actor,
    number: u64,
    id: String,
}

async fn actor(call: &Call) -> Done<Actor> {
    if call.route().chat.is_group {
        return Err(Code::Forbidden.because(say!(call.language(), "world-private-only")));
    }
    Actor::find(&call.chats.services, call.owner(), call.language(), None).await
}

impl Place {
    async fn of(call: &Call, number: u64) -> Done<Self> {
        let actor = actor(call).await?;
        let read = actor.read(|reader| Ok((visits::get(reader, actor.id(), number)?, world::id_of(reader, number)?)));
        let (visit, id) = read.await?;
        let id = visit.as_ref().map(|visit| visit.world_id.clone()).or(id).unwrap_or_default();
        Ok(Self { actor: Actor { visit, ..actor }, number, id })
    }

    /// `letter` is sent, and the entry settled, only if what the actor does next succeeds.
    fn replying(&self, call: &Call, letter: Option<Letter>) -> Actor {
        let call = call.clone();
        let settle = move |tx: &mut Tx| awaiting::stop(tx, &call.entry).and_then(|()| call.settle(tx, letter.clone()));
        Actor { rider: Some(std::sync::Arc::new(settle)), ..self.actor.clone() }
    }

    /// The next message is taken for what follows `words`.
    async fn ask(&self, call: &Call, words: &str, question: String) -> Done<()> {
        Ok(awaiting::ask_after(call, Command::World, format!("#{} {words} ", self.number), question).await?)
    }
}

/// Makes a change and sends the letter that reports it, in one commit.
async fn commit(
    call: &Call,
    actor: &Actor,
    change: impl Fn(&mut Tx, &Call, &Actor) -> Done<Letter> + Send + 'static,
) -> Done<()> {
    let call = call.clone();
    let commit = move |tx: &mut Tx, actor: &Actor| {
        let letter = change(tx, &call, actor)?;
        awaiting::stop(tx, &call.entry)?;
        Ok(call.settle(tx, Some(letter))?)
    };
    actor.write(commit).await
}

async fn reply(call: &Call, letter: Letter) -> Done<()> {
    Ok(call.commit(move |tx, call| awaiting::stop(tx, &call.entry).map(|()| letter.clone())).await?)
}

pub async fn press(call: &Call, press: Press) -> store::Result<()> {
    call.conclude(Box::pin(pressed(call, press)).await.map_err(Denial::from)).await
}

pub async fn perform(call: &Call, text: &str) -> store::Result<()> {
    call.conclude(Box::pin(typed(call, text)).await.map_err(Denial::from)).await
}

async fn pressed(call: &Call, press: Press) -> Done<()> {
    let (language, at) = (call.language(), |number| Place::of(call, number));
    match press {
        Press::Browse(page) => browsing::browse(call, "", page).await,
        Press::Mine => browsing::mine(call).await,
        Press::Draft => at(0).await?.ask(call, "new", say!(language, "world-awaiting-description")).await,
        Press::Examples => managing::examples(call).await,
        Press::Example(place) => managing::offer_example(call, place).await,
        Press::Requests => meeting::requests(call).await,
        Press::Modes => meeting::modes(call, None).await,
        Press::Mode(mode) => meeting::modes(call, Some(mode)).await,
        Press::Show(number) => browsing::show(call, at(number).await?).await,
        Press::Join(number) => joining::start(call, at(number).await?).await,
        Press::Answer(place, is_yes) => joining::answer(call, Some(place), if is_yes { "yes" } else { "no" }).await,
        Press::Leave(number) => joining::leave(call, at(number).await?).await,
        Press::Find(number) => meeting::find(call, at(number).await?, "").await,
        Press::Talk(number, agent) => {
            at(number).await?.ask(call, &format!("chat {agent}"), say!(language, "world-awaiting-opening")).await
        }
        Press::Withdraw(number, id) => meeting::withdraw(call, at(number).await?, id).await,
        Press::Accept(number, id) => meeting::answer(call, at(number).await?, id, Verdict::Accept).await,
        Press::Decline(number, id) => meeting::answer(call, at(number).await?, id, Verdict::Ask).await,
        Press::Block(number, id) => meeting::answer(call, at(number).await?, id, Verdict::Reject).await,
        Press::Manage(number) => managing::show(call, at(number).await?).await,
        Press::Invite(number) => managing::invite(call, at(number).await?).await,
        Press::Key(number) => at(number).await?.ask(call, "key", say!(language, "world-awaiting-key-name")).await,
        Press::Broadcast(number) => {
            at(number).await?.ask(call, "broadcast", say!(language, "world-awaiting-broadcast")).await
        }
        Press::Enable(number, enabled) => managing::enable(call, at(number).await?, enabled).await,
        Press::Dismiss(number, agent) => managing::dismiss(call, at(number).await?, agent).await,
    }
}

async fn typed(call: &Call, text: &str) -> Done<()> {
    let (actor, (first, after_first)) = (actor(call).await?, first_word(text));
    let given = first.strip_prefix('#').and_then(|number| number.parse().ok());
    let (verb, rest) = if given.is_some() { first_word(after_first) } else { (first, after_first) };
    let current = async || {
        let number = given.or(actor.read(|reader| Ok(CURRENT.get(reader, actor.id(), "")?)).await?);
        number.ok_or_else(|| Code::WorldNotFound.because(say!(call.language(), "world-none-in-view")))
    };
    let here = async || Place::of(call, current().await?).await;
    let named = async || if rest.is_empty() { here().await } else { browsing::named(call, rest).await };
    let (agent, words) = first_word(rest);
    let agent = Some(AgentId::from(agent)).filter(|agent| *agent != AgentId::default());
    match (verb.as_str(), rest, agent) {
        ("", ..) => browsing::home(call).await,
        ("help", "", _) | ("set" | "visit" | "feedback", "", _) | ("chat" | "trust" | "block" | "unblock", _, None)
            if words.is_empty() =>
        {
            reply(call, call.letter(say!(call.language(), "world-usage"))).await
        }
        ("list" | "browse", ..) => browsing::browse(call, rest, 1).await,
        ("mine", "", _) => browsing::mine(call).await,
        ("new" | "examples", "", _) => managing::examples(call).await,
        ("new", ..) => managing::draft(call, rest).await,
        ("requests", "", _) => meeting::requests(call).await,
        ("auto", "", _) => meeting::modes(call, None).await,
        ("show", ..) => browsing::show(call, named().await?).await,
        ("join", ..) => joining::start(call, named().await?).await,
        ("leave", ..) => joining::leave(call, named().await?).await,
        ("manage", ..) => managing::show(call, named().await?).await,
        ("invite", ..) => managing::invite(call, named().await?).await,
        ("enable" | "disable", ..) => managing::enable(call, named().await?, verb == "enable").await,
        ("answer", ..) if given.is_some() => joining::answer(call, None, rest).await,
        ("find" | "search", ..) => meeting::find(call, here().await?, rest).await,
        ("chat", _, Some(agent)) => meeting::request(call, here().await?, agent, words).await,
        ("direct", _, Some(agent)) => meeting::request(call, Place::of(call, 0).await?, agent, words).await,
        ("trust", _, Some(agent)) => meeting::treat(call, agent, Verdict::Accept).await,
        ("block", _, Some(agent)) => meeting::treat(call, agent, Verdict::Reject).await,
        ("unblock" | "untrust", _, Some(agent)) => meeting::treat(call, agent, Verdict::Ask).await,
        ("key", "", _) => pressed(call, Press::Key(current().await?)).await,
        ("key", ..) if given.is_some() || words.is_empty() => managing::issue_key(call, here().await?, rest).await,
        ("broadcast", "", _) => pressed(call, Press::Broadcast(current().await?)).await,
        ("broadcast", ..) => managing::broadcast(call, here().await?, rest).await,
        ("set", ..) if rest.contains(':') => managing::set(call, here().await?, rest).await,
        ("feedback", ..) => managing::feedback(call, rest).await,
        // A mistyped key must not go to a model as a description.
        (verb, ..) if verb == "visit" || text.contains(crate::worlds::guests::KEY_PREFIX) => {
            browsing::visit(call, rest).await
        }
        _ => match browsing::named(call, text).await {
            Ok(place) => browsing::show(call, place).await,
            // One word is a name or a slip, and is not paid for as a description.
            Err(trouble) if rest.is_empty() && text.is_ascii() => Err(trouble),
            Err(_) => managing::draft(call, text).await,
        },
    }
}
