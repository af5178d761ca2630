//! `/model` and `/cost`: which model answers and why, the pin, and what it all comes to.

use crate::buttons::Action;
use crate::chat::call::Call;
use crate::config::Class;
use crate::cost;
use crate::models::routing::Verdict;
use crate::models::{self, Status, Wish};
use crate::outbox::Letter;
use crate::store::{self, Reader};
use crate::text::{Language, digest, half_width, say};

const MOST_BUTTONS: usize = 12;

pub async fn show_or_pin(call: &Call, text: &str) -> store::Result<()> {
    let (name, chains, language) = (half_width(text), &call.chats.models.chains, call.language());
    match chains.model(&name) {
        Some(id) => pin(call, Some(digest(&chains.models[id].label))).await,
        None if name.is_empty() => call.commit(|tx, call| listing(tx, call)).await,
        None if name.eq_ignore_ascii_case("auto") || name == say!(language, "language-automatic") => {
            pin(call, None).await
        }
        None => {
            let unknown = say!(language, "model-not-here", name = name, known = chains.shared_labels().join(", "));
            call.reply(models::retired(&name, language).map_or(unknown.clone(), |advice| format!("{advice} {unknown}")))
                .await
        }
    }
}

pub async fn pin(call: &Call, model: Option<u64>) -> store::Result<()> {
    if let Err(refusal) = call.may_manage().await {
        return call.reply(refusal).await;
    }
    let labels = call.chats.models.chains.shared_labels();
    let label = labels.into_iter().find(|label| Some(digest(label)) == model).map(str::to_owned);
    call.commit(move |tx, call| {
        call.history().set_pin(tx, label.as_ref())?;
        Ok(listing(tx, call)?.at(call.in_place()))
    })
    .await
}

fn listing(reader: &impl Reader, call: &Call) -> store::Result<Letter> {
    let (models, language, report) = (&call.chats.models, call.language(), call.chats.models.report());
    let pinned = call.history().pin(reader)?.filter(|name| models.chains.model(name).is_some());
    let mut lines = vec![match &pinned {
        Some(model) => say!(language, "model-pinned", model = model),
        None => say!(language, "model-automatic"),
    }];
    if let Some((_, last)) = call.history().latest(reader)?
        && let Some((model, verdict)) = last.model().zip(last.verdict.as_ref())
    {
        lines.push(format!("{} {}", say!(language, "model-last", model = model), why(verdict, language)));
    }
    lines.push(String::new());
    for class in Class::ALL {
        let marked = |label: &str| match report.models.get(label).map(|standing| standing.status) {
            Some(Status::Failed) => format!("{label} ❌"),
            Some(Status::Degraded) => format!("{label} ⚠️"),
            _ => label.to_owned(),
        };
        let chain: Vec<String> = models.labels(&Wish { class, ..Wish::default() }).into_iter().map(marked).collect();
        lines.push(say!(language, "model-chain", class = name_of(class, language), models = chain.join(" → ")));
    }
    let others = models.chains.shared_labels().into_iter().filter(|label| Some(*label) != pinned.as_deref());
    let pins = others
        .take(MOST_BUTTONS)
        .map(|label| Action::Pin(Some(digest(label))).button(&say!(language, "button-pin", model = label)));
    let unpin = pinned.is_some().then(|| Action::Pin(None).button(&say!(language, "language-automatic")));
    Ok(call.letter(lines.join("\n")).with_buttons(unpin.into_iter().chain(pins).map(|button| vec![button]).collect()))
}

fn why(Verdict { class, signs, is_follow_up }: &Verdict, language: Language) -> String {
    let class = name_of(*class, language);
    match signs.is_empty() {
        _ if *is_follow_up => say!(language, "model-why-follow-up", class = class),
        true => say!(language, "model-why-unsure"),
        false => say!(language, "model-why-signs", class = class, signs = signs.join(", ")),
    }
}

fn name_of(class: Class, language: Language) -> String {
    match class {
        Class::Chat => say!(language, "class-chat"),
        Class::Writing => say!(language, "class-writing"),
        Class::Reasoning => say!(language, "class-reasoning"),
        Class::Coding => say!(language, "class-coding"),
    }
}

/// The operator, in private, also sees everyone's totals.
pub async fn cost(call: &Call) -> store::Result<()> {
    call.commit(|tx, call| {
        let (ledger, language) = (&call.chats.models.ledger, call.language());
        let mut text = cost::Statement::of(tx, call.owner(), cost::USUAL_DAYS)?.describe(ledger, language);
        if call.is_operator && !call.route().chat.is_group {
            text += &format!("\n\n{}", cost::totals(&cost::everyone(tx, 1)?, language));
        }
        Ok(call.letter(text))
    })
    .await
}
