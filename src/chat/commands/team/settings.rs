//! `/team set`, `hire` and `fire`, which change the chat's team and its members.

use std::path::Path;

use super::{change, current, manage, team_of};
use crate::chat::call::Call;
use crate::denial::{Denial, Granted};
use crate::store::Tx;
use crate::teams::deploy::{self, AgentChange};
use crate::teams::roster::{self, LONGEST_NOTE};
use crate::teams::runtimes::Runtime;
use crate::teams::{Member, Team};
use crate::text::{first_word, half_width, one_line, say};

const OF_TEAM: [&str; 9] = ["name", "icon", "color", "colors", "brief", "intro", "budget", "repo", "lead"];
const OF_MEMBER: [&str; 8] = ["name", "emoji", "role", "soul", "runtime", "on", "model", "universal"];

/// "Set budget for the fair" is a goal. So a value of several words needs quotes, or a colon or `=` after its key.
pub fn fits(text: &str) -> bool {
    let (key, value, is_marked) = setting(text);
    text.starts_with('@')
        || OF_TEAM.contains(&key.as_str())
            && (is_marked || key == "repo" && value.starts_with('/') || !value.contains(char::is_whitespace))
}

/// A key, its value, and whether that is marked as one.
fn setting(text: &str) -> (String, &str, bool) {
    let (key, rest) = text.split_at(text.find(|each: char| !each.is_ascii_alphabetic()).unwrap_or(text.len()));
    let marked = rest.trim().strip_prefix([':', '：', '=']).map(str::trim);
    let value = marked.unwrap_or(rest.trim());
    let quoted = value.strip_prefix(['"', '“']).and_then(|value| value.strip_suffix(['"', '”']));
    (key.to_lowercase(), quoted.unwrap_or(value), marked.or(quoted).is_some())
}

fn given(value: &str) -> Option<&str> {
    Some(value).filter(|value| !["none", "off", "无"].contains(&value.to_lowercase().as_str()))
}

pub fn usage(call: &Call) -> Denial {
    Denial::Invalid(say!(call.language(), "team-set-how", team = OF_TEAM.join(", "), member = OF_MEMBER.join(", ")))
}

pub async fn set(call: &Call, text: &str) -> Granted<()> {
    let (key, value, _) = setting(text);
    if value.is_empty() {
        return Err(usage(call));
    }
    if key == "repo" {
        call.may_manage().await.map_err(Denial::Forbidden)?;
        deploy::set_repo(&call.chats, &call.origin(), &current(call).await?, given(value).map(Path::new)).await?;
    }
    if text.starts_with('@') && text.to_lowercase().ends_with(" runtime openclaw") {
        Runtime::picked(&call.chats, &call.origin(), "openclaw").await?;
    }
    let text = text.to_owned();
    change(call, move |tx, call| {
        let mut team = team_of(tx, call)?;
        match roster::addressed(&team.lineup(tx)?, &text) {
            Some((member, rest)) => set_member(tx, call, &team, member.clone(), rest)?,
            None if text.starts_with('@') => drop(team.member(tx, call.language(), &first_word(&text).0)?),
            None => set_team(tx, call, &mut team, &text)?,
        }
        let mut letter = manage::describe(tx, call, &team)?;
        letter.markdown = format!("{}\n\n{}", say!(call.language(), "team-changed"), letter.markdown);
        Ok(letter)
    })
    .await
}

fn set_team(tx: &mut Tx, call: &Call, team: &mut Team, text: &str) -> Granted<()> {
    let ((key, value, _), language) = (setting(text), call.language());
    roster::check_text(&key, value, 1..=LONGEST_NOTE, language)?;
    match key.as_str() {
        "name" => team.name = one_line(value),
        "icon" => team.icon = one_line(value),
        "color" => team.color = one_line(value),
        "colors" => team.collection = given(value).map(str::to_lowercase),
        "brief" => team.set_brief(tx, given(value))?,
        "intro" => {
            (team.onboarding.user_introduced, team.onboarding.user_intro_text) =
                (true, given(value).unwrap_or_default().to_owned())
        }
        "lead" => {
            team.lead = given(value).map(|name| team.member(tx, language, name)).transpose()?.map(|member| member.id)
        }
        "budget" => {
            let dollars =
                given(value).map(|text| half_width(text).trim_matches(['$', ' ']).parse().unwrap_or(f64::NAN));
            team.budget_cents = dollars.filter(|dollars| *dollars != 0.0).map(|dollars| dollars * 100.0);
        }
        _ => {}
    }
    team.check(tx, language)?;
    Ok(team.save(tx)?)
}

fn set_member(tx: &mut Tx, call: &Call, team: &Team, member: Member, text: &str) -> Granted<()> {
    let ((key, value, _), mut wanted) = (setting(text), AgentChange::default());
    match key.as_str() {
        _ if value.is_empty() => return Err(usage(call)),
        "name" => wanted.name = Some(value.to_owned()),
        "emoji" => wanted.emoji = Some(one_line(value)),
        "role" => wanted.role = Some(value.to_owned()),
        "soul" => wanted.files = vec![(roster::FILE_NAMES[0].to_owned(), value.to_owned())],
        "runtime" => wanted.runtime = Some(Runtime::named(value).ok_or_else(|| usage(call))?),
        "on" => wanted.on = Some(given(value).map(str::to_owned)),
        "model" => wanted.model = Some(given(value).map(str::to_owned)),
        "universal" if let Ok(is_universal) = crate::config::switch(value) => {
            (wanted.is_universal, wanted.team) = (Some(is_universal), Some(Some(team.key)));
        }
        _ => return Err(usage(call)),
    }
    deploy::change_agent(tx, &call.chats, &call.origin(), member, &wanted).map(drop)
}

/// One of the owner's agents that has no team, or else one from the catalogue.
pub async fn hire(call: &Call, name: &str) -> Granted<()> {
    let name = name.to_owned();
    change(call, move |tx, call| {
        let (team, origin) = (team_of(tx, call)?, call.origin());
        let joining = AgentChange { team: Some(Some(team.key)), ..AgentChange::default() };
        let notes = match roster::agents(tx, call.owner())?
            .into_iter()
            .find(|agent| agent.team.is_none() && agent.goes_by(&name))
        {
            Some(agent) => deploy::change_agent(tx, &call.chats, &origin, agent, &joining).map(|_| Vec::new())?,
            None => {
                deploy::agent(
                    tx,
                    &call.chats,
                    &origin,
                    Some(&team),
                    &call.chats.teams.catalogue.agent(&name, call.language())?,
                )?
                .1
            }
        };
        let mut letter = manage::describe(tx, call, &team)?;
        letter.markdown = [vec![letter.markdown], notes].concat().join("\n\n");
        Ok(letter)
    })
    .await
}

/// The agent is kept, and can be hired again.
pub async fn fire(call: &Call, name: &str) -> Granted<()> {
    let name = name.to_owned();
    change(call, move |tx, call| {
        let team = team_of(tx, call)?;
        Member { team: None, is_universal: false, ..team.member(tx, call.language(), &name)? }
            .save(tx, call.owner())?;
        team.announce(tx, &call.chats);
        Ok(manage::describe(tx, call, &team)?)
    })
    .await
}
