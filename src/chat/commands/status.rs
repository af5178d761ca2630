//! `/status`: what the gateway is doing for this chat, what that has used today, and how the bots are.

use std::sync::Arc;

use super::Command;
use crate::agent::rules;
use crate::buttons::Action;
use crate::chat::call::Call;
use crate::models::Wish;
use crate::models::spend::{Day, today};
use crate::store;
use crate::text::say;
use crate::{approvals, assistant};

pub async fn show(call: &Call) -> store::Result<()> {
    let (chats, language, runs) = (&call.chats, call.language(), call.live_runs());
    let read = chats.store.read(|reader| {
        Ok((rules::list(reader, &rules::Book::of_chat(call.owner()))?, Day::of(reader, call.owner(), today())?.total))
    });
    let (rules, spent) = read.await?;
    let minutes = chats.started.elapsed().as_secs() / 60;
    let mut lines = vec![
        say!(
            language,
            "status-heading",
            version = env!("CARGO_PKG_VERSION"),
            hours = minutes / 60,
            minutes = minutes % 60
        ),
        say!(language, "status-models", models = chats.models.labels(&Wish::default()).join(" → ")),
        say!(language, "status-rules", count = rules.len()),
        say!(
            language,
            "status-spend",
            calls = spent.calls,
            input = spent.input,
            cached = spent.cached,
            output = spent.output
        ),
    ];
    // Other bots, and what is wrong with any, are the operator's business.
    let sees_all = call.is_operator && !call.route().chat.is_group;
    let bots = chats.bots.0.iter().filter(|bot| bot.takes_guests() && (sees_all || bot.name() == call.bot.name()));
    lines.extend(bots.map(|bot| bot.describe(language, sees_all)));
    lines.extend(if sees_all { chats.workers.describe(language) } else { Vec::new() });
    lines.extend(runs.iter().map(|run| match run.brief.kind.as_str() {
        assistant::KIND => say!(language, "status-answering", waiting = call.waiting),
        kind => say!(language, "status-run", command = kind, title = run.brief.title),
    }));
    let button = if runs.is_empty() {
        lines.push(say!(language, "status-idle"));
        Action::Do(Command::New).button(&say!(language, "button-new"))
    } else {
        Action::Do(Command::Stop).button(&say!(language, "button-stop"))
    };
    let (chats, call, status) =
        (Arc::clone(chats), call.clone(), call.letter(lines.join("\n")).with_buttons(vec![vec![button]]));
    let answer = move |tx: &mut _| {
        call.settle(tx, Some(status.clone()))?;
        let question = if sees_all { approvals::reminder(tx, &call.chats, call.route())? } else { None };
        question.map_or(Ok(()), |question| call.chats.outbox.put(tx, question))
    };
    chats.store.write(answer).await
}
