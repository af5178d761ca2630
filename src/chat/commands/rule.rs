//! `/rule`: adds, lists and removes the rules of the chat's team, or else of the chat. No model is called.

use caravan_bots::markdown::escape;

use crate::agent::rules::{self, Addition, Book, RuleId};
use crate::buttons::Action;
use crate::chat::call::Call;
use crate::outbox::Letter;
use crate::store::{self, Reader};
use crate::teams::roster;
use crate::text::{say, shorten};

const LONGEST_LABEL: usize = 32;

/// The chat's own, and then its team's.
fn books(reader: &impl Reader, call: &Call) -> store::Result<Vec<Book>> {
    let bound = roster::bound(reader, call.owner(), &call.route().conversation())?;
    Ok([Book::of_chat(call.owner())].into_iter().chain(bound.map(|(team, _)| team.book())).collect())
}

pub async fn add_or_list(call: &Call, text: &str) -> store::Result<()> {
    let wanted = rules::split(text);
    if wanted.is_empty() {
        return call.commit(|tx, call| listing(tx, call)).await;
    }
    if let Err(refusal) = call.may_manage().await {
        return call.reply(refusal).await;
    }
    call.commit(move |tx, call| {
        let (language, bound) = (call.language(), roster::bound(tx, call.owner(), &call.route().conversation())?);
        let book = bound.as_ref().map_or_else(|| Book::of_chat(call.owner()), |(team, _)| team.book());
        Ok(call.letter(match rules::add(tx, &book, &wanted)? {
            Addition::Added(added) if let Some((team, _)) = bound => {
                say!(language, "team-rule-added", name = team.name, rules = added.join(" · "))
            }
            Addition::Added(added) => say!(language, "rule-added", count = added.len(), rules = added.join(" · ")),
            Addition::AlreadyThere => say!(language, "rule-known"),
            Addition::NoRoom => {
                say!(language, "rule-no-room", characters = rules::MOST_CHARACTERS, rules = rules::MOST_RULES)
            }
        }))
    })
    .await
}

pub async fn remove(call: &Call, id: RuleId) -> store::Result<()> {
    if let Err(refusal) = call.may_manage().await {
        return call.reply(refusal).await;
    }
    call.commit(move |tx, call| {
        books(tx, call)?.iter().try_for_each(|book| rules::remove(tx, book, id))?;
        Ok(listing(tx, call)?.at(call.in_place()))
    })
    .await
}

fn listing(reader: &impl Reader, call: &Call) -> store::Result<Letter> {
    let lists = books(reader, call)?.iter().map(|book| rules::list(reader, book)).collect::<store::Result<Vec<_>>>()?;
    let (language, rules) = (call.language(), lists.concat());
    if rules.is_empty() {
        return Ok(call.letter(say!(language, "rules-none")));
    }
    let lines: String = (1..).zip(&rules).map(|(number, (_, rule))| format!("\n{number}. {}", escape(rule))).collect();
    let remove = |(id, rule): &(RuleId, String)| {
        vec![Action::RemoveRule(*id).button(&say!(language, "button-remove", name = shorten(rule, LONGEST_LABEL)))]
    };
    Ok(call.letter(say!(language, "rules-heading") + &lines).with_buttons(rules.iter().map(remove).collect()))
}
