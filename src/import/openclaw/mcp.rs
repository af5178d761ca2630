//! MCP servers, which only the operator may use until they say otherwise.

use super::Installation;
use super::schema::Server;
use crate::import::settings::{Setting, Value, fit_name};
use crate::import::{Haul, Taken};
use crate::text::tell;

/// Without these a server would not work, or would offer more than it did.
const NEEDS: [&str; 5] = ["auth", "toolFilter", "cwd", "workingDirectory", "clientCert"];

impl Installation<'_> {
    pub fn add_servers(&self, haul: &mut Haul) {
        for (name, server) in &self.settings.mcp.servers {
            let name = fit_name(name);
            let item = format!("mcp.{name}");
            if let Some(setting) = haul.report.attempt(&item, self.server(&name, server)) {
                haul.settings.push(setting);
                haul.report.leave_unknown(&item, server.rest.keys());
            }
        }
    }

    fn server(&self, name: &str, server: &Server) -> Taken<Setting> {
        if server.enabled == Some(false) {
            return Err(tell!("import-disabled"));
        }
        let (values, url) = (&self.values, self.values.optional(server.url.as_ref())?);
        let is_sse =
            server.transport.as_ref().map_or(url.as_ref().is_some_and(|url| url.ends_with("/sse")), |it| it == "sse");
        if let Some(need) = NEEDS.into_iter().find(|key| server.rest.contains_key(*key)).or(is_sse.then_some("sse")) {
            return Err(tell!("import-mcp-needs", need = need));
        }
        let mut setting = Setting::at(&["mcp", name])
            .list(&["command"], values.list(server.command.as_slice())?)
            .list(&["args"], values.list(&server.args)?)
            .text(&["url"], url)
            .with(&["timeout_seconds"], server.request_timeout_ms.map(|time| Value::Count(time.div_ceil(1000))));
        for (section, entries) in [("env", &server.env), ("headers", &server.headers)] {
            for (key, value) in entries {
                setting = setting.text(&[section, key], Some(values.text(value)?));
            }
        }
        Ok(setting)
    }
}
