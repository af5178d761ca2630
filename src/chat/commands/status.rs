//! `/status`: what the gateway is doing for this chat, and what that has used today.

use super::Command;
use crate::agent::rules;
use crate::chat::action::Action;
use crate::chat::call::Call;
use crate::chat::turn;
use crate::models::meter;
use crate::store;
use crate::text::say;

pub async fn show(call: &Call) -> store::Result<()> {
    let (chats, language, runs) = (&call.chats, call.language(), call.live_runs());
    let read =
        chats.store.read(|reader| Ok((rules::list(reader, call.owner())?, meter::spent_today(reader, call.owner())?)));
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
        say!(language, "status-models", models = chats.models.names().collect::<Vec<_>>().join(" → ")),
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
    lines.extend(runs.iter().map(|run| match run.brief.kind.as_str() {
        turn::KIND => say!(language, "status-answering", waiting = call.waiting),
        kind => say!(language, "status-run", command = kind, title = run.brief.title),
    }));
    let button = if runs.is_empty() {
        lines.push(say!(language, "status-idle"));
        Action::Do(Command::New).button(&say!(language, "button-new"))
    } else {
        Action::Do(Command::Stop).button(&say!(language, "button-stop"))
    };
    call.send(call.letter(lines.join("\n")).with_buttons(vec![vec![button]])).await
}
