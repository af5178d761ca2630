//! One MCP server: started when it is first needed, ended when it is idle, and left alone for a while when it fails.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use caravan_bots::net::Proxy;
use parking_lot::Mutex;
use rmcp::model::{CallToolRequestParams, CallToolResult, JsonObject, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, RunningService, serve_client_with_lifecycle};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceError};
use tokio::time::{Instant, timeout};
use url::Url;

use crate::config::{McpSettings, ToolSettings};
use crate::disk::make_private_folder;
use crate::models::{Tool, raw};
use crate::people::Party;
use crate::process::{Plan, Supervised};
use crate::store::OwnerId;
use crate::text::shorten;

const FIRST_REST: Duration = Duration::from_secs(5);
const LONGEST_REST: Duration = Duration::from_mins(5);
const IDLE_AFTER: Duration = Duration::from_mins(15);
/// The least that any vendor takes.
const LONGEST_NAME: usize = 64;
const LONGEST_CAUSE: usize = 400;

pub struct Server {
    pub settings: McpSettings,
    prefix: String,
    patience: Duration,
    proxy: Proxy,
    folder: PathBuf,
    /// A browser has one for each owner, since it holds their pages and logins. Any other server has one for all.
    slots: Mutex<HashMap<OwnerId, Arc<tokio::sync::Mutex<Slot>>>>,
}

#[derive(Default)]
struct Slot {
    connection: Option<Arc<Connection>>,
    failure: Option<Failure>,
}

struct Failure {
    cause: String,
    at: Instant,
    rest: Duration,
}

pub struct Connection {
    client: RunningService<RoleClient, ()>,
    /// Each as models see it, with its own name.
    tools: Vec<(Tool, String)>,
    used_at: Mutex<Instant>,
    _process: Option<Supervised>,
}

/// As every vendor takes it.
fn sanitise(name: &str) -> String {
    name.chars().map(|each| if each.is_ascii_alphanumeric() || each == '-' { each } else { '_' }).collect()
}

impl Server {
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.settings, self.patience, &self.proxy) == (&other.settings, other.patience, &other.proxy)
    }

    pub fn new(settings: &McpSettings, tools: &ToolSettings, folder: &Path) -> Self {
        Self {
            settings: settings.clone(),
            prefix: format!("mcp__{}__", sanitise(&settings.name)),
            patience: settings.timeout.unwrap_or(tools.timeout),
            proxy: tools.proxy.clone(),
            folder: folder.join(&settings.name),
            slots: Mutex::default(),
        }
    }

    pub fn owns(&self, tool: &str) -> bool {
        tool.starts_with(&self.prefix)
    }

    pub fn is_granted_to(&self, person: &Party) -> bool {
        person.is_among(&self.settings.users)
    }

    pub async fn connect(&self, owner: OwnerId) -> Result<Arc<Connection>> {
        let holder = if self.settings.is_browser { owner } else { OwnerId::GATEWAY };
        let shared = Arc::clone(self.slots.lock().entry(holder).or_default());
        let mut slot = shared.lock().await;
        slot.connection.take_if(|connection| connection.client.is_closed() || connection.client.is_transport_closed());
        if slot.connection.is_none() && slot.failure.as_ref().is_none_or(|failure| failure.at.elapsed() >= failure.rest)
        {
            let silent = || Err(anyhow!("it did not answer in {} seconds", self.patience.as_secs()));
            match timeout(self.patience, self.open(holder)).await.unwrap_or_else(|_| silent()) {
                Ok(connection) => {
                    *slot = Slot { connection: Some(Arc::new(connection)), failure: None };
                    tokio::spawn(close_when_idle(Arc::clone(&shared)));
                }
                Err(error) => {
                    let (cause, rest) = (
                        self.fit_to_show(&error),
                        slot.failure.as_ref().map_or(FIRST_REST, |last| LONGEST_REST.min(last.rest * 2)),
                    );
                    tracing::warn!("The MCP server {} did not start: {cause}", self.settings.name);
                    slot.failure = Some(Failure { cause, at: Instant::now(), rest });
                }
            }
        }
        let cause = || slot.failure.as_ref().map_or("", |failure| &failure.cause);
        let connection = slot
            .connection
            .clone()
            .with_context(|| format!("The MCP server {} is not available: {}", self.settings.name, cause()))?;
        *connection.used_at.lock() = Instant::now();
        Ok(connection)
    }

    /// A server that has died or hangs is let go, and the next call starts it afresh.
    pub async fn call(&self, connection: &Connection, tool: String, arguments: JsonObject) -> Result<CallToolResult> {
        let error = match timeout(
            self.patience,
            connection.client.call_tool(CallToolRequestParams::new(tool).with_arguments(arguments)),
        )
        .await
        {
            Ok(Ok(result)) => return Ok(result),
            Ok(Err(ServiceError::McpError(refusal))) => bail!(self.fit_to_show(&anyhow!(refusal.message))),
            Ok(Err(error)) => error.into(),
            Err(_) => anyhow!("it did not answer in {} seconds", self.patience.as_secs()),
        };
        let slots: Vec<_> = self.slots.lock().values().cloned().collect();
        for mut slot in slots.iter().filter_map(|slot| slot.try_lock().ok()) {
            slot.connection.take_if(|known| std::ptr::eq(&**known, connection));
        }
        bail!("the MCP server {} failed, and the outcome is unknown: {}", self.settings.name, self.fit_to_show(&error))
    }

    async fn open(&self, holder: OwnerId) -> Result<Connection> {
        let mode =
            ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::LATEST], legacy_version: None };
        let (client, process) = match &self.settings.url {
            Some(url) => (serve_client_with_lifecycle((), self.over_http(url)?, mode).await?, None),
            None => {
                let mut process = self.spawn(holder)?;
                let pipes = process.child.stdout.take().zip(process.child.stdin.take()).context("it has no pipes")?;
                let started = serve_client_with_lifecycle((), pipes, mode).await;
                (
                    started.with_context(|| format!("check that {} runs, and speaks MCP", self.settings.command[0]))?,
                    Some(process),
                )
            }
        };
        let mut tools: Vec<(Tool, String)> = Vec::new();
        // That one runs in the server's own process, so a page that talked a model into it would have the machine.
        let is_withheld = |name: &str| self.settings.is_browser && name.starts_with("browser_run_code");
        for listed in client.list_all_tools().await?.into_iter().filter(|listed| !is_withheld(&listed.name)) {
            let mut name = self.prefix.clone() + &sanitise(&listed.name);
            if name.len() > LONGEST_NAME || tools.iter().any(|(known, _)| known.name == name) {
                name = format!("{}_{}", &name[..name.len().min(LONGEST_NAME - 6)], tools.len());
            }
            let description = listed.description.unwrap_or_default().into_owned();
            tools.push((Tool { name, description, parameters: raw(&listed.input_schema) }, listed.name.into_owned()));
        }
        Ok(Connection { client, tools, used_at: Mutex::new(Instant::now()), _process: process })
    }

    /// Not in a workspace, where an agent could leave files that `npx` and its kin would obey.
    fn spawn(&self, holder: OwnerId) -> Result<Supervised> {
        let (folder, plan) =
            (self.folder.join(holder.to_string()), Plan { command: self.settings.command.clone(), ..Plan::default() });
        if self.settings.is_browser {
            // It leaves a file for every page and screenshot.
            let _ = std::fs::remove_dir_all(&folder);
        }
        make_private_folder(&folder)?;
        Ok(Supervised::spawn(plan.prepare()?.envs(self.settings.secrets.clone()).current_dir(folder))?)
    }

    fn over_http(&self, url: &Url) -> Result<StreamableHttpClientTransport<rmcp_reqwest::Client>> {
        #[expect(deprecated, reason = "it is the one that every other client here uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = rmcp_reqwest::Client::builder().redirect(rmcp_reqwest::redirect::Policy::none());
        let client = match self.proxy.towards(url) {
            Proxy::Via(proxy) => client.proxy(rmcp_reqwest::Proxy::all(proxy)?),
            Proxy::Direct => client.no_proxy(),
            Proxy::FromEnvironment => client,
        };
        let headers = self.settings.secrets.iter().map(|(name, value)| Ok((name.parse()?, value.parse()?)));
        let config =
            StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers.collect::<Result<_>>()?);
        Ok(StreamableHttpClientTransport::with_client(client.build()?, config))
    }

    /// An error may quote the address or a header, and either may hold a key.
    fn fit_to_show(&self, error: &anyhow::Error) -> String {
        let values = self.settings.secrets.iter().filter_map(|(_, value)| value.split_whitespace().last());
        let secrets = self.settings.url.iter().map(Url::as_str).chain(values.filter(|value| value.len() > 5));
        shorten(&secrets.fold(format!("{error:#}"), |text, secret| text.replace(secret, "[hidden]")), LONGEST_CAUSE)
    }
}

async fn close_when_idle(slot: Arc<tokio::sync::Mutex<Slot>>) {
    loop {
        tokio::time::sleep(IDLE_AFTER).await;
        let mut slot = slot.lock().await;
        slot.connection.take_if(|connection| connection.used_at.lock().elapsed() >= IDLE_AFTER);
        if slot.connection.is_none() {
            return;
        }
    }
}

impl Connection {
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.tools.iter().map(|(tool, _)| tool)
    }

    /// What the server itself calls the tool.
    pub fn own_name(&self, name: &str) -> Option<String> {
        self.tools.iter().find(|(tool, _)| tool.name == name).map(|(_, own)| own.clone())
    }
}
