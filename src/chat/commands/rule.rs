//! `/rule`: adds, lists and removes the chat's rules. No model is called.

use caravan_bots::markdown::escape;

use crate::agent::rules::{self, Addition, RuleId};
use crate::chat::action::Action;
use crate::chat::call::Call;
use crate::outbox::Letter;
use crate::store::{self, Reader};
use crate::text::{say, shorten};

const LONGEST_LABEL: usize = 32;

pub async fn add_or_list(call: &Call, text: &str) -> store::Result<()> {
    let wanted = rules::split(text);
    if wanted.is_empty() {
        return call.commit(|tx, call| listing(tx, call)).await;
    }
    if let Err(refusal) = call.may_manage().await {
        return call.reply(refusal).await;
    }
    call.commit(move |tx, call| {
        let language = call.language();
        Ok(call.letter(match rules::add(tx, call.owner(), &wanted)? {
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
        rules::remove(tx, call.owner(), id)?;
        Ok(listing(tx, call)?.at(call.in_place()))
    })
    .await
}

fn listing(reader: &impl Reader, call: &Call) -> store::Result<Letter> {
    let (language, rules) = (call.language(), rules::list(reader, call.owner())?);
    if rules.is_empty() {
        return Ok(call.letter(say!(language, "rules-none")));
    }
    let lines: String = (1..).zip(&rules).map(|(number, (_, rule))| format!("\n{number}. {}", escape(rule))).collect();
    let remove = |(id, rule): &(RuleId, String)| {
        vec![Action::RemoveRule(*id).button(&say!(language, "button-remove", name = shorten(rule, LONGEST_LABEL)))]
    };
    Ok(call.letter(say!(language, "rules-heading") + &lines).with_buttons(rules.iter().map(remove).collect()))
}
