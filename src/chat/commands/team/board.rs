//! `/team board`: a card that follows the team's board for a while, where messages can be edited.

use std::time::Duration;

use caravan_bots::markdown::escape;
use jiff::Timestamp;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Press;
use crate::chat::call::Call;
use crate::denial::Granted;
use crate::outbox::{Frame, Place};
use crate::store;
use crate::teams::{Team, costs, overview};
use crate::text::say;

const MOST_TASKS: usize = 20;
const LIVE_FOR: Duration = Duration::from_mins(30);
/// A burst of changes is read once.
const REST: Duration = Duration::from_millis(250);

async fn frame(call: &Call, team: &Team, since: Timestamp) -> store::Result<Frame> {
    let read = call
        .chats
        .store
        .read(|reader| Ok((overview::lines(reader, team, MOST_TASKS)?, costs::summary(reader, team, None)?)));
    let (lines, spent) = read.await?;
    Ok(Frame {
        body: format!("{} **{}**\n{}", escape(&team.icon), escape(&team.name), escape(&lines.join("\n"))),
        cost: escape(&format!("${:.3}", spent.total_cost_cents / 100.0)),
        since,
        buttons: vec![vec![Press::Board(team.key).button(&say!(call.language(), "button-refresh"))]],
    })
}

pub async fn show(call: &Call, team: Team) -> Granted<()> {
    let (mut changes, since, id) = (team.watch(&call.chats), Timestamp::now(), call.entry.id);
    let frames = watch::Sender::new(frame(call, &team, since).await?);
    let letter = |call: &Call, frame: &Frame| {
        call.letter(format!("{}\n{}", frame.body, frame.cost)).with_buttons(frame.buttons.clone())
    };
    let first = letter(call, &frames.borrow());
    if !call.chats.bots.abilities(call.route()).is_some_and(|abilities| abilities.edits) {
        return Ok(call.send(first).await?);
    }
    call.send(first.at(Place::Card(id))).await?;
    call.chats.outbox.show_card(call.route(), id, frames.subscribe());
    let (call, superseded) = (call.clone(), CancellationToken::new());
    call.chats.teams.live_boards.lock().insert(team.key, superseded.clone().drop_guard());
    tokio::spawn(async move {
        let follow = async {
            while changes.changed().await.is_ok()
                && let Ok(frame) = frame(&call, &team, since).await
            {
                frames.send_replace(frame);
                tokio::time::sleep(REST).await;
            }
        };
        superseded.run_until_cancelled(tokio::time::timeout(LIVE_FOR, follow)).await;
        let last = letter(&call, &frames.borrow());
        call.chats.outbox.send(last.at(Place::Closing(id))).await
    });
    Ok(())
}
