//! Tries each bot's credentials, without taking its messages.

use caravan_bots::Link;
use futures_util::future::join_all;

use super::{Check, Subject, Verdict};
use crate::bots::{self, Proof};
use crate::config::{BotSettings, Config};
use crate::services::Services;
use crate::text::{Language, plain, tell};

pub async fn examine(config: &Config, running: Option<&Services>) -> Vec<Check> {
    if config.bots.is_empty() {
        return vec![Subject::Bot.is(Verdict::Warning, tell!("doctor-no-bot"))];
    }
    join_all(config.bots.iter().map(|bot| examine_one(bot, running))).await.into_iter().flatten().collect()
}

async fn examine_one(BotSettings { name, platform, .. }: &BotSettings, running: Option<&Services>) -> Vec<Check> {
    let proof = bots::check(platform).await;
    let condition = running.and_then(|services| Some(services.bots.named(name)?.courier.health().condition()));
    let condition = condition.map(|condition| condition.borrow().clone()).unwrap_or_default();
    let mut checks = vec![match (proof.as_ref().err().or(condition.trouble()), &proof) {
        (Some(trouble), _) => {
            let cure = plain(&bots::explain(platform.kind(), name, trouble, Language::of_system()));
            Subject::Bot.is(Verdict::Failed, format!("{} {cure}", tell!("bot-named", bot = name)))
        }
        (_, Ok(Proof::Untried)) if condition.link != Link::Up => {
            Subject::Bot.is(Verdict::Skipped, tell!("doctor-bot-untried", bot = name))
        }
        _ => Subject::Bot.is(Verdict::Ok, tell!("doctor-bot-good", bot = name, platform = platform.kind().title())),
    }];
    if let Ok(Proof::Telegram { username, hears_groups }) = proof {
        checks.push(match hears_groups {
            true => Subject::Privacy.is(Verdict::Ok, tell!("doctor-privacy-off", name = username)),
            false => Subject::Privacy.is(Verdict::Warning, tell!("doctor-privacy-on", name = username)),
        });
    }
    checks
}
