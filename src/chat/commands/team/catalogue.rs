//! Browsing the templates, and deploying one.

use caravan_bots::markdown::escape;

use super::{Press, manage};
use crate::chat::call::Call;
use crate::chat::commands::{Command, make};
use crate::denial::{Denial, Granted};
use crate::outbox::Letter;
use crate::store::Tx;
use crate::teams::deploy::{self, Deployed, Wishes};
use crate::teams::roster::{self, Binding};
use crate::teams::templates::{Catalogue, Template};
use crate::text::{Language, digest, one_line, say, shorten};

const MOST_LISTED: usize = 12;
const LONGEST_LINE: usize = 200;

fn line(text: &str) -> String {
    escape(&shorten(&one_line(text), LONGEST_LINE))
}

fn heading(template: &Template, language: Language) -> String {
    let emoji = line(template.emoji.as_deref().unwrap_or("👻"));
    format!("{emoji} **{}** · {}", line(template.title(language)), line(template.description(language)))
}

pub fn describe(template: &Template, language: Language) -> String {
    let role = |role: &crate::teams::templates::Role| {
        let about = [&role.role, &role.task, &role.r#type].into_iter().find(|text| !text.is_empty());
        format!(
            "{} **{}** · {}",
            line(role.emoji.as_deref().unwrap_or("🤖")),
            line(&role.name),
            line(about.unwrap_or(&role.name))
        )
    };
    let order = Vec::from_iter(template.tasks.iter().map(|task| line(&task.subject))).join(" → ");
    let deliverable =
        (!template.deliverable.is_empty()).then(|| say!(language, "template-deliverable", text = template.deliverable));
    let parts = [heading(template, language), Vec::from_iter(template.roles().into_iter().map(role)).join("\n"), order];
    Vec::from_iter(parts.into_iter().chain(deliverable).filter(|part| !part.is_empty())).join("\n\n")
}

pub async fn categories(call: &Call) -> Granted<()> {
    let language = call.language();
    let buttons =
        Catalogue::categories(language).enumerate().map(|(place, (_, name))| Press::Category(place).button(&name));
    let buttons = Vec::from_iter(buttons.chain([Press::Draft.button(&say!(language, "button-draft"))]));
    Ok(call
        .send(
            call.letter(say!(language, "template-intro")).with_buttons(buttons.chunks(3).map(<[_]>::to_vec).collect()),
        )
        .await?)
}

pub async fn category(call: &Call, place: usize) -> Granted<()> {
    search(call, Catalogue::categories(call.language()).nth(place).map_or("", |(id, _)| id)).await
}

pub async fn search(call: &Call, query: &str) -> Granted<()> {
    let (language, found) = (call.language(), call.chats.teams.catalogue.search(query, call.language()));
    if found.is_empty() {
        return Err(Denial::Missing(say!(language, "template-none", query = shorten(query, LONGEST_LINE))));
    }
    let listed = || found.iter().take(MOST_LISTED).map(|(template, _)| template);
    let more = (found.len() > MOST_LISTED).then(|| say!(language, "template-more", count = found.len() - MOST_LISTED));
    let text = Vec::from_iter(listed().map(|template| heading(template, language)).chain(more)).join("\n");
    let buttons = Vec::from_iter(
        listed().map(|template| Press::Template(digest(&template.name)).button(&line(template.title(language)))),
    );
    Ok(call.send(call.letter(text).with_buttons(buttons.chunks(2).map(<[_]>::to_vec).collect())).await?)
}

pub fn by_hash(call: &Call, hash: u64) -> Granted<Template> {
    let mut all = call.chats.teams.catalogue.all(call.language()).into_iter().map(|(template, _)| template);
    all.find(|template| digest(&template.name) == hash)
        .ok_or_else(|| Denial::Missing(say!(call.language(), "oasis-offer-gone")))
}

pub async fn show(call: &Call, template: &Template) -> Granted<()> {
    let deploy = Press::Deploy(digest(&template.name)).button(&say!(call.language(), "button-deploy"));
    Ok(call.send(call.letter(describe(template, call.language())).with_buttons(vec![vec![deploy]])).await?)
}

/// One word that names no template is a slip, and no description.
pub async fn deploy_or_draft(call: &Call, text: &str) -> Granted<()> {
    match call.chats.teams.catalogue.find(text, call.language()) {
        Err(Denial::Missing(_)) if text.eq_ignore_ascii_case("blank") => {
            deploy(call, Template { name: "New Team".to_owned(), ..Template::default() }).await
        }
        Err(Denial::Missing(_)) if !text.is_ascii() || text.contains(char::is_whitespace) => {
            call.may_manage().await.map_err(Denial::Forbidden)?;
            make::start(call, Command::Team, text).await
        }
        found => deploy(call, found?).await,
    }
}

pub async fn deploy(call: &Call, template: Template) -> Granted<()> {
    super::change(call, move |tx, call| deploy_here(tx, call, &template)).await
}

/// It takes the chat's goals from now on.
pub fn deploy_here(tx: &mut Tx, call: &Call, template: &Template) -> Granted<Letter> {
    let Deployed { team, notes, .. } = deploy::team(tx, &call.chats, &call.origin(), template, &Wishes::default())?;
    roster::bind(tx, call.owner(), &call.route().conversation(), Some(Binding { team: team.key, takes_all: false }))?;
    let mut letter = manage::describe(tx, call, &team)?;
    letter.markdown = [vec![letter.markdown], notes, vec![say!(call.language(), "team-used", name = team.name)]]
        .concat()
        .join("\n\n");
    Ok(letter)
}
