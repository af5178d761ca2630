//! `/team`: goals, subcommands and buttons. A subcommand matches only if its arguments fit.

mod board;
mod catalogue;
mod manage;
mod settings;

pub use self::catalogue::{deploy_here, describe as describe_template};
use super::Command;
use crate::buttons::{Action, TeamPress as Press};
use crate::chat::call::Call;
use crate::chat::{awaiting, context};
use crate::config::Answerer;
use crate::denial::{Denial, Granted};
use crate::outbox::Letter;
use crate::route::Route;
use crate::runs::Journal;
use crate::store::{self, Reader, Tx};
use crate::teams::goal::{self, Aim};
use crate::teams::{Team, deploy, roster};
use crate::text::{first_word, say};

/// Longer words that find no template are a goal.
const LONGEST_QUERY: usize = 20;

pub async fn press(call: &Call, press: Press) -> Granted<()> {
    let language = call.language();
    let team = async |key| call.chats.store.try_read(|reader| roster::known(reader, call.owner(), language, key)).await;
    match press {
        Press::Categories => catalogue::categories(call).await,
        Press::Category(place) => catalogue::category(call, place).await,
        Press::Template(hash) => catalogue::show(call, &catalogue::by_hash(call, hash)?).await,
        Press::Deploy(hash) => catalogue::deploy(call, catalogue::by_hash(call, hash)?).await,
        Press::Draft => {
            let question = say!(language, "team-awaiting-description", name = call.entry.sender.name);
            Ok(awaiting::ask_after(call, Command::Team, "new ".to_owned(), question).await?)
        }
        Press::List => manage::list(call).await,
        Press::Show(key) => manage::show(call, &team(key).await?).await,
        Press::Board(key) => board::show(call, team(key).await?).await,
        Press::Bind(key, takes_all) => manage::bind(call, team(key).await?, takes_all).await,
        Press::Archive(key, is_archived) => manage::archive(call, key, is_archived).await,
        Press::AskDelete(key) => manage::ask_delete(call, &team(key).await?).await,
        Press::Delete(key, with_agents) => manage::delete(call, team(key).await?, with_agents).await,
    }
}

pub async fn perform(call: &Call, text: &str) -> Granted<()> {
    let ((verb, rest), store) = (first_word(text), &call.chats.store);
    let named = store.read(|reader| roster::leading(reader, call.owner(), rest)).await?;
    let named = named.filter(|(_, more)| more.is_empty()).map(|(team, _)| team);
    // One word after a verb is a name, so a slip in it must not be paid for as a goal.
    let is_name = named.is_some() || rest.is_ascii() && !rest.contains(char::is_whitespace);
    let team = async || match rest {
        "" => current(call).await,
        name => store.try_read(|reader| roster::find(reader, call.owner(), call.language(), name)).await,
    };
    match (verb.as_str(), rest) {
        ("new" | "templates" | "template", "") => catalogue::categories(call).await,
        ("new", _) => catalogue::deploy_or_draft(call, rest).await,
        ("help" | "set", "") => Err(settings::usage(call)),
        ("stop", "") => Ok(super::control::stop(call, None).await?),
        ("status" | "hire" | "fire", "") => manage::show(call, &team().await?).await,
        ("templates", _)
            if is_name
                || !call.chats.teams.catalogue.search(rest, call.language()).is_empty()
                || rest.chars().count() <= LONGEST_QUERY =>
        {
            catalogue::search(call, rest).await
        }
        ("list" | "use", "") => manage::list(call).await,
        ("unbind", "") => manage::unbind(call).await,
        ("show", _) if is_name => manage::show(call, &team().await?).await,
        ("board", _) if is_name => board::show(call, team().await?).await,
        ("use" | "bind", _) if is_name => manage::bind(call, team().await?, verb == "bind").await,
        ("archive" | "unarchive", _) if is_name => manage::archive(call, team().await?.key, verb == "archive").await,
        ("delete", _) if is_name => manage::ask_delete(call, &team().await?).await,
        ("hire", _) if is_name && !rest.is_empty() => settings::hire(call, rest).await,
        ("fire", _) if rest.starts_with('@') || is_name && !rest.is_empty() => settings::fire(call, rest).await,
        ("set", _) if settings::fits(rest) => settings::set(call, rest).await,
        _ => start(call, text).await,
    }
}

fn usual(answerer: &Answerer) -> &str {
    if let Answerer::Team(name) = answerer { name } else { roster::GENERAL }
}

/// Whether a plain message is for a team.
pub fn takes(reader: &impl Reader, route: &Route, answerer: &Answerer, text: &str) -> store::Result<bool> {
    Ok(match roster::bound(reader, route.owner, &route.conversation())? {
        _ if text.is_empty() => false,
        _ if matches!(answerer, Answerer::Team(_)) => true,
        Some((team, binding)) => binding.takes_all || roster::addressed(&team.lineup(reader)?, text).is_some(),
        None => false,
    })
}

fn team_of(tx: &mut Tx, call: &Call) -> Granted<Team> {
    deploy::in_words(tx, &call.chats, &call.origin(), usual(&call.bot.answerer), "").map(|(team, _)| team)
}

/// The team that takes this chat's goals.
async fn current(call: &Call) -> Granted<Team> {
    let own = call.clone();
    call.chats.store.try_write(move |tx| team_of(tx, &own)).await
}

/// For what only those may do who manage the chat.
async fn change(call: &Call, change: impl Fn(&mut Tx, &Call) -> Granted<Letter> + Send + 'static) -> Granted<()> {
    call.may_manage().await.map_err(Denial::Forbidden)?;
    call.attempt(move |tx, call| change(tx, call).map(Some)).await
}

/// The run, its card and the end of the entry are one commit.
pub async fn start(call: &Call, text: &str) -> Granted<()> {
    let text = text.to_owned();
    let start = move |tx: &mut Tx, call: &Call| {
        let (team, text) = deploy::in_words(tx, &call.chats, &call.origin(), usual(&call.bot.answerer), &text)?;
        let Some((title, text)) = context::subject(call, text) else { return Ok(Some(introduce(tx, call, &team)?)) };
        let aim = Aim { text, ..Aim::new(call.origin(), title) };
        goal::open(tx, &call.chats.services, call.entry.id, &team, &aim).map(|()| None)
    };
    call.attempt(start).await
}

/// Gives a finished run's goal to its team once more.
pub async fn again(call: &Call, journal: &Journal) -> Granted<()> {
    let (run, brief) = (journal.id, journal.run().brief.clone());
    let again = move |tx: &mut Tx, call: &Call| {
        let (team, target) = match goal::addressee(tx, call.owner(), run)? {
            Some((key, name)) => (roster::known(tx, call.owner(), call.language(), key)?, Some(name)),
            None => (team_of(tx, call)?, None),
        };
        let aim = Aim { text: brief.goal.clone(), target, ..Aim::new(call.origin(), &brief.title) };
        goal::open(tx, &call.chats.services, call.entry.id, &team, &aim).map(|()| None)
    };
    call.attempt(again).await
}

fn introduce(reader: &impl Reader, call: &Call, team: &Team) -> store::Result<Letter> {
    let (language, lineup) = (call.language(), team.lineup(reader)?);
    let names = Vec::from_iter(lineup.iter().skip(1).map(|member| member.name.as_str())).join(", ");
    let buttons = vec![
        vec![Action::Ask(Command::Team).button(&say!(language, "button-goal"))],
        vec![
            Press::Categories.button(&say!(language, "button-templates")),
            Press::List.button(&say!(language, "button-teams")),
            Press::Board(team.key).button(&say!(language, "button-board")),
        ],
    ];
    Ok(call.letter(say!(language, "team-intro", names = names)).with_buttons(buttons))
}
