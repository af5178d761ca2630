//! `service install`: writes the file with which the system keeps the gateway running for this user.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use quick_xml::escape::escape;

use crate::config::{Config, Home};
use crate::disk;
use crate::gateway::CLOSING_TIME;
use crate::text::tell;

const LABEL: &str = "local.caravan";
/// A service has none of the shell's, and `.env` cannot hold these.
const PASSED_ON: [&str; 12] = [
    "PATH",
    "LANG",
    "TZ",
    "CARAVAN_LOG",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
];

#[derive(Subcommand)]
pub enum Verb {
    #[command(about = tell!("cli-service-install"))]
    Install,
}

struct Service {
    program: String,
    variables: Vec<(&'static str, String)>,
    /// After so long, one that was told to stop is killed.
    patience: Duration,
}

pub fn install(home: &Home) -> Result<String> {
    let (config, is_mac) = (Config::load(home)?, cfg!(target_os = "macos"));
    ensure!(is_mac || cfg!(target_os = "linux"), tell!("service-not-here"));
    let passed_on = PASSED_ON.into_iter().filter_map(|name| Some((name, std::env::var(name).ok()?)));
    let service = Service {
        program: std::env::current_exe()?.display().to_string(),
        variables: [("CARAVAN_HOME", home.name())].into_iter().chain(passed_on).collect(),
        patience: config.stop_within + 4 * CLOSING_TIME,
    };
    let path = match is_mac {
        true => dirs::home_dir().map(|folder| folder.join(format!("Library/LaunchAgents/{LABEL}.plist"))),
        false => dirs::config_dir().map(|folder| folder.join("systemd/user/caravan.service")),
    };
    let (path, text) =
        (path.with_context(|| tell!("service-no-folder"))?, if is_mac { service.plist() } else { service.unit() });
    let name = path.display().to_string();
    let written = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    (written.and_then(|()| disk::replace_file(&path, text.as_bytes())))
        .with_context(|| tell!("home-unwritable", path = name))?;
    let commands = match is_mac {
        true => format!("launchctl bootstrap gui/$(id -u) {}", shlex::try_quote(&name)?),
        false => "systemctl --user daemon-reload\n  systemctl --user enable --now caravan\n  loginctl enable-linger"
            .to_owned(),
    };
    let mut lines = vec![tell!("service-written", path = name), format!("  caravan stop\n  {commands}")];
    let lost = Vec::from_iter(config.only_in_environment(home)?).join(", ");
    lines.extend((!lost.is_empty()).then(|| tell!("service-lacks", names = lost)));
    Ok(lines.join("\n"))
}

impl Service {
    /// Standard output is dropped, since it may hold a pairing code.
    fn unit(&self) -> String {
        let quoted = |text: &str| {
            format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('%', "%%"))
        };
        let variable = |(name, value): &(&str, String)| format!("Environment={}\n", quoted(&format!("{name}={value}")));
        format!(
            include_str!("../../data/service/caravan.service"),
            program = quoted(&self.program),
            variables = String::from_iter(self.variables.iter().map(variable)).trim_end(),
            seconds = self.patience.as_secs(),
        )
    }

    fn plist(&self) -> String {
        let variable =
            |(name, value): &(&str, String)| format!("    <key>{name}</key><string>{}</string>\n", escape(value));
        format!(
            include_str!("../../data/service/caravan.plist"),
            label = LABEL,
            program = escape(&self.program),
            variables = String::from_iter(self.variables.iter().map(variable)).trim_end(),
            seconds = self.patience.as_secs(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_paths_stay_whole_in_both_formats() {
        let variables = vec![("CARAVAN_HOME", r#"/a "b" <c> 100%"#.to_owned())];
        let service = Service { program: "/R&D/caravan".to_owned(), variables, patience: Duration::from_secs(42) };
        assert!(service.unit().contains(r#"Environment="CARAVAN_HOME=/a \"b\" <c> 100%%""#));
        let plist = service.plist();
        assert!(plist.contains("<string>/R&amp;D/caravan</string>") && plist.contains("&lt;c&gt; 100%</string>"));
        let mut reader = quick_xml::Reader::from_str(&plist);
        while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
    }
}
