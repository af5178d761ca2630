//! Listing and showing a chat's teams, choosing among them, and putting them away.

use caravan_bots::markdown::escape;

use super::{Press, change};
use crate::buttons::Action;
use crate::chat::call::Call;
use crate::chat::commands::Command;
use crate::denial::{Denial, Granted};
use crate::outbox::Letter;
use crate::store::{self, Reader};
use crate::teams::roster::{self, Binding};
use crate::teams::runtimes::Runtime;
use crate::teams::{Member, Team, costs, deploy};
use crate::text::{say, shorten};

const MOST_LISTED: usize = 40;
const LONGEST_ROLE: usize = 120;

pub async fn list(call: &Call) -> Granted<()> {
    let language = call.language();
    let teams = call.chats.store.read(|reader| roster::teams(reader, call.owner())).await?;
    let button = |team: &Team| {
        vec![Press::Show(team.key).button(&escape(&format!(
            "{} {}",
            if team.is_archived { "🗄" } else { &team.icon },
            team.name
        )))]
    };
    let buttons = teams
        .iter()
        .rev()
        .take(MOST_LISTED)
        .map(button)
        .chain([vec![Press::Categories.button(&say!(language, "button-templates"))]]);
    Ok(call.send(call.letter(say!(language, "team-list", count = teams.len())).with_buttons(buttons.collect())).await?)
}

pub fn describe(reader: &impl Reader, call: &Call, team: &Team) -> store::Result<Letter> {
    let (language, key) = (call.language(), team.key);
    let line = |(place, member): (usize, &Member)| {
        let runtime = (member.runtime != Runtime::Native).then(|| member.runtime.name());
        let facts = [shorten(&member.role, LONGEST_ROLE)]
            .into_iter()
            .chain(runtime)
            .chain(member.model.clone())
            .filter(|fact| !fact.is_empty());
        format!("{}{}", member.signature(), if place == 0 { " 👑" } else { "" })
            + &String::from_iter(facts.map(|fact| format!(" · {}", escape(&fact))))
    };
    let heading = format!("{} **{}**\n{}", escape(&team.icon), escape(&team.name), escape(&team.description));
    let spent = format!("{:.2}", costs::summary(reader, team, None)?.total_cost_cents / 100.0);
    let budget = team
        .budget_cents
        .map(|cents| say!(language, "team-budget", spent = spent, budget = format!("{:.2}", cents / 100.0)));
    let repo = team
        .repo
        .as_ref()
        .map(|repo| say!(language, "team-repo", path = repo.path.display().to_string(), branch = repo.base));
    let members = Vec::from_iter(team.lineup(reader)?.iter().enumerate().map(line)).join("\n");
    let text =
        Vec::from_iter([heading.trim_end().to_owned(), members].into_iter().chain(budget).chain(repo)).join("\n\n");
    let is_used =
        roster::bound(reader, call.owner(), &call.route().conversation())?.is_some_and(|(bound, _)| bound.key == key);
    let first = match () {
        () if team.is_archived => vec![Press::Archive(key, false).button(&say!(language, "button-unarchive"))],
        () if is_used => vec![
            Action::Ask(Command::Team).button(&say!(language, "button-goal")),
            Press::Bind(key, true).button(&say!(language, "button-bind")),
        ],
        () => vec![Press::Bind(key, false).button(&say!(language, "button-use"))],
    };
    let archive = (!team.is_archived).then(|| Press::Archive(key, true).button(&say!(language, "button-archive")));
    let second = [Press::Board(key).button(&say!(language, "button-board"))].into_iter().chain(archive);
    let second = second.chain([Press::AskDelete(key).button(&say!(language, "button-delete"))]);
    Ok(call.letter(text).with_buttons(vec![first, second.collect()]))
}

pub async fn show(call: &Call, team: &Team) -> Granted<()> {
    Ok(call.send(call.chats.store.read(|reader| describe(reader, call, team)).await?).await?)
}

pub async fn bind(call: &Call, Team { key, name, is_archived, .. }: Team, takes_all: bool) -> Granted<()> {
    let language = call.language();
    if is_archived {
        return Err(Denial::Conflict(say!(language, "team-cannot-work", name = name)));
    }
    change(call, move |tx, call| {
        roster::bind(tx, call.owner(), &call.route().conversation(), Some(Binding { team: key, takes_all }))?;
        Ok(call.letter(if takes_all {
            say!(language, "team-bound", name = name)
        } else {
            say!(language, "team-used", name = name)
        }))
    })
    .await
}

pub async fn unbind(call: &Call) -> Granted<()> {
    change(call, |tx, call| {
        roster::bind(tx, call.owner(), &call.route().conversation(), None)?;
        Ok(call.letter(say!(call.language(), "team-unbound")))
    })
    .await
}

pub async fn archive(call: &Call, key: u64, is_archived: bool) -> Granted<()> {
    change(call, move |tx, call| {
        let mut team = Team { is_archived, ..roster::known(tx, call.owner(), call.language(), key)? };
        team.check(tx, call.language())?;
        team.save(tx)?;
        Ok(if is_archived {
            call.letter(say!(call.language(), "team-archived", name = team.name))
        } else {
            describe(tx, call, &team)?
        })
    })
    .await
}

pub async fn ask_delete(call: &Call, team: &Team) -> Granted<()> {
    let language = call.language();
    let buttons = vec![
        vec![Press::Delete(team.key, true).button(&say!(language, "button-delete-all"))],
        vec![Press::Delete(team.key, false).button(&say!(language, "button-keep-agents"))],
        vec![Press::Show(team.key).button(&say!(language, "button-cancel"))],
    ];
    Ok(call.send(call.letter(say!(language, "team-ask-delete", name = team.name)).with_buttons(buttons)).await?)
}

pub async fn delete(call: &Call, team: Team, with_agents: bool) -> Granted<()> {
    call.may_manage().await.map_err(Denial::Forbidden)?;
    let report = deploy::remove(&call.chats.services, team, with_agents, call.language()).await?;
    Ok(call.send(call.letter(report).at(call.in_place())).await?)
}
