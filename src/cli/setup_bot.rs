//! The first run's second half: a bot, checked at once.

use anyhow::{Result, bail};
use caravan_bots::qq::signup::{self, Signup, SignupError};
use caravan_bots::{Trouble, qr};

use super::questions::{ask, ask_secret, choose};
use super::setup::Variables;
use crate::bots::{self, Proof};
use crate::config::{Config, Home, Platform};
use crate::text::{Language, half_width, plain, tell};

/// Empty if the bot is skipped.
pub async fn set_up(home: &Home) -> Result<Variables> {
    let mut variables = Variables::new();
    loop {
        if variables.is_empty() {
            variables = match ask_secret(&tell!("setup-token"))? {
                nothing if nothing.is_empty() => return Ok(variables),
                word if half_width(&word).eq_ignore_ascii_case("qq") => qq_credentials(home).await?,
                token => vec![("TELEGRAM_BOT_TOKEN", token)],
            };
            continue;
        }
        let needs_proxy = match check(home, &variables).await {
            Ok(Ok(())) => return Ok(variables),
            Ok(Err(trouble)) => matches!(trouble, Trouble::Unreachable(_)) && variables[0].0 == "TELEGRAM_BOT_TOKEN",
            Err(problem) => {
                println!("✗ {problem}");
                false
            }
        };
        let proxy = if needs_proxy { ask(&tell!("setup-proxy"))? } else { String::new() };
        variables.truncate(usize::from(!proxy.is_empty()));
        variables.extend((!proxy.is_empty()).then_some(("TELEGRAM_PROXY", proxy)));
    }
}

/// Prints how it went. The outer error is a fault in what was typed.
async fn check(home: &Home, variables: &Variables) -> Result<Result<(), Trouble>> {
    let Some(bot) = Config::load_with(home, variables)?.bots.pop() else { bail!(tell!("setup-no-bot")) };
    let outcome = match bots::check(&bot.platform).await {
        Ok(Proof::Telegram { username, .. }) => Ok(tell!("setup-bot-works", name = username)),
        Ok(Proof::Qq) => Ok(tell!("setup-qq-works")),
        Ok(Proof::Untried) => bail!(tell!("setup-no-bot")),
        Err(trouble) => Err(trouble),
    };
    match &outcome {
        Ok(good_news) => println!("{good_news}"),
        Err(trouble) => {
            println!("✗ {}", plain(&bots::explain(bot.platform.kind(), &bot.name, trouble, Language::of_system())))
        }
    }
    Ok(outcome.map(drop))
}

/// Empty if the scan came to nothing.
async fn qq_credentials(home: &Home) -> Result<Variables> {
    let ways = [(tell!("setup-qq-scan"), true), (tell!("setup-qq-paste"), false)];
    if !choose(&tell!("setup-qq-how"), &ways, |_| None)? {
        return Ok(qq_variables(ask(&tell!("setup-qq-app-id"))?, ask_secret(&tell!("setup-qq-secret"))?));
    }
    match scan(home).await? {
        Ok(signup::Credentials { app_id, secret }) => return Ok(qq_variables(app_id, secret)),
        Err(SignupError::Expired) => println!("✗ {}", tell!("setup-qq-expired")),
        Err(SignupError::Failed(cause)) => println!("✗ {}", tell!("setup-qq-failed", cause = cause)),
    }
    Ok(Variables::new())
}

async fn scan(home: &Home) -> Result<Result<signup::Credentials, SignupError>> {
    // The proxy and any other address are those that a QQ bot would get.
    let config = Config::load_with(home, &qq_variables("0".to_owned(), "?".to_owned()))?;
    let Some(Platform::Qq(settings)) = config.bots.first().map(|bot| &bot.platform) else {
        bail!(tell!("setup-no-bot"))
    };
    let is_usual = settings.api_url.host_str().is_some_and(|host| host.ends_with(".qq.com"));
    let base = if is_usual { signup::DEFAULT_URL.parse()? } else { settings.api_url.clone() };
    let sign_up = async {
        let signup = Signup::begin(base, &settings.proxy).await?;
        let link = signup.link();
        println!(
            "{}{}",
            qr::for_terminal(link.as_str()).unwrap_or_default(),
            tell!("setup-qq-waiting", link = link.as_str())
        );
        signup.finish().await
    };
    Ok(sign_up.await)
}

fn qq_variables(app_id: String, secret: String) -> Variables {
    vec![("QQ_APP_ID", app_id), ("QQ_BOT_SECRET", secret)]
}
