use rusqlite::Connection;

use super::*;

const STATE: &str = "
    PRAGMA journal_mode = WAL;
    CREATE TABLE channel_pairing_allow_entries (channel_key, account_id, entry, sort_order);
    CREATE TABLE config_machine_state (state_key, value_json);
    CREATE TABLE secret_store_entries (scope_kind, name, value, deleted_at_ms);
    CREATE TABLE cron_jobs (name, enabled, declaration_key);";

/// While the connection lives, its rows are only in the log, as those of an OpenClaw that runs are.
fn database(source: &Source, name: &str, sql: &str) -> Connection {
    source.write(name, "");
    let connection = Connection::open(source.path(name)).unwrap();
    connection.execute_batch(sql).unwrap();
    connection
}

fn provider(model: &Model, key: Value) -> Value {
    json!({"baseUrl": model.url, "apiKey": key, "api": "openai-completions", "models": [{"id": model::NAME}]})
}

/// With one model, a memory, and `telegram` as that channel's settings.
fn home(stage: &Stage, telegram: Value, rest: Value) -> Source {
    let settings = json!({
        "models": {"providers": {"local": provider(&stage.model, json!(model::KEY))}},
        "agents": {"defaults": {"model": "local/stand-in"}},
        "channels": {"telegram": with(json!({"botToken": telegram::TOKEN}), telegram)},
    });
    let source = Source::of("openclaw");
    source.write("openclaw.json", with(settings, rest)).write("workspace/MEMORY.md", "- Keeps bees\n");
    source
}

fn in_workspace(stage: &Stage, name: &str) -> PathBuf {
    let mut workspaces = stage.path("workspaces").read_dir().unwrap();
    workspaces.next().unwrap().unwrap().path().join(name)
}

#[tokio::test]
async fn the_bot_answers_its_people_with_the_fallback_and_only_the_owner_has_the_memory() {
    let (mut stage, source, dead) = (Stage::bare().await, Source::of("openclaw"), DeadPort::new());
    let config = r#"// by hand
        {
          models: { $include: ['parts/first.json5', 'parts/second.json5'] },
          agents: { defaults: { model: { primary: 'Down/big', fallbacks: ['spare'] }, models: { 'up/stand-in': { alias: 'spare' } } } },
          channels: { discord: {}, telegram: { apiRoot: 'URL', allowFrom: ['tg:200', '@someone'],
            groups: { '-500': { groupPolicy: 'open' }, '-600': {} },
            accounts: { default: { botToken: '${MY_TOKEN}' } } } },
          commands: { ownerAllowFrom: ['discord:7', 'telegram:100'] },
          hooks: {},
        }"#;
    let down = json!({"baseUrl": dead.url, "models": [{"id": "big", "contextWindow": 64000, "cost": {"input": 0}}]});
    source
        .write("openclaw.json", format!("\u{feff}{}", config.replace("URL", &stage.telegram.url).replace('\n', "\r\n")))
        .write("parts/first.json5", json!({"providers": {"Down": down}}))
        .write("parts/second.json5", json!({"providers": {"up": {"baseUrl": stage.model.url}}}))
        .write(".env", format!("export MY_TOKEN=\"{}\"\n", telegram::TOKEN))
        .write("workspace/SOUL.md", "Speak like a beekeeper.")
        .write("workspace/MEMORY.md", "- Keeps nine hives")
        .write("workspace/memory/2026-05-01.md", "- The queen was marked")
        .write("workspace/TOOLS.md", "SECRET-in-notes")
        .write("workspace/.env", "SECRET-hidden")
        .write("workspace/skills/honey/SKILL.md", "Weigh it.")
        .write("skills/weather/SKILL.md", "Run {baseDir}/look.")
        .write("skills/weather/look", "#!/bin/sh");
    std::fs::set_permissions(source.path("skills/weather/look"), PermissionsExt::from_mode(0o755)).unwrap();
    std::os::unix::fs::symlink(source.path(".env"), source.path("workspace/keys.md")).unwrap();
    let profiles = json!({"profiles": {"up:manual": {"type": "api_key", "provider": "up", "key": model::KEY}}});
    let rows = format!(
        "INSERT INTO channel_pairing_allow_entries VALUES ('telegram', 'default', '300', 0), ('telegram', 'other', '900', 0);
         INSERT INTO config_machine_state VALUES ('authProfiles.store', '{profiles}');
         INSERT INTO cron_jobs VALUES ('Feed the bees', 1, NULL), ('heartbeat', 1, 'heartbeat:main');"
    );
    let _running = database(&source, "state/openclaw.sqlite", &format!("{STATE}{rows}"));

    stage.unset("TELEGRAM_API_URL");
    let rehearsal = source.import(&stage, &["--dry-run"]).await;
    assert!(contents(&stage.path("")).is_empty());
    let report = source.import(&stage, &[]).await;
    assert_eq!(report, rehearsal);
    report.assert_left("bots.telegram", "@someone is not");
    report.assert_left("bots.telegram/groups/-600", "Only some members");
    report.assert_left("channels.discord", "only Telegram");
    report.assert_left("workspace/TOOLS.md", "keys");
    report.assert_left("workspace/keys.md", "link");
    report.assert_left("cron/Feed the bees", "/remind");
    report.assert_left("openclaw.json", "hooks");
    assert_eq!(report.items("left").len(), 7);
    assert_eq!(settings(&stage)["bots"]["telegram"]["allowed_users"], json!(["100", "200", "300", "-500"]));
    assert_eq!(settings(&stage)["models"], json!({"big": {"window": 64000}}));
    let modes = [stage.path("caravan.yaml"), in_workspace(&stage, "MEMORY.md"), stage.path("skills/weather/look")];
    assert_eq!(modes.map(|path| mode(&path)), [0o600, 0o600, 0o700]);
    assert!(
        contents(&stage.path("workspaces")).values().all(|file| !String::from_utf8_lossy(file).contains("SECRET-"))
    );
    assert_eq!(stage.cli_json(&["route", "prove it"]).await["models"], json!(["big", "stand-in"]));

    stage.start();
    let owner = stage.telegram.private(OPERATOR);
    owner.ask("hi", "re: hi").await;
    assert_holds(stage.model.last_asked().system(), &["like a beekeeper", "nine hives", "honey", "weather"]);
    owner.ask("/memory queen", "was marked").await;
    let others =
        [stage.telegram.private(FRIEND), stage.telegram.private(300), stage.telegram.in_group(GROUP, OPERATOR)];
    for seat in others {
        seat.ask("@caravan_bot hello", "hello").await;
        let asked = stage.model.last_asked().all();
        assert!(asked.contains("hello") && ["beekeeper", "hives", "honey"].iter().all(|word| !asked.contains(word)));
    }
    stage.telegram.private(STRANGER).ask("hi", "This bot is private").await;
}

#[tokio::test]
async fn nobody_is_made_operator_by_a_guess_and_an_open_bot_is_closed() {
    let mut stage = Stage::bare().await;
    let source =
        home(&stage, json!({"dmPolicy": "open", "allowFrom": [200, "*", 100], "groups": {"*": {}}}), json!({}));
    let report = source.import(&stage, &[]).await;
    report.assert_left("bots.telegram", "which of 200, 100 is you");
    report.assert_left("workspace", "--operator");
    assert!(!stage.path("workspaces").exists() && settings(&stage)["bots"].is_null());

    let report = source.import(&stage, &["--operator", "100"]).await;
    report.assert_left("bots.telegram", "open to anyone");
    report.assert_left("bots.telegram/groups/*", "any group");
    assert_eq!(settings(&stage)["bots"]["telegram"]["allowed_users"], json!(["100", "200"]));
    stage.start();
    stage.telegram.private(STRANGER).ask("hi", "This bot is private").await;
    stage.telegram.private(OPERATOR).ask("/memory", "Keeps bees").await;
}

#[tokio::test]
async fn the_memory_waits_for_an_operator_to_pair_and_then_goes_through_the_running_gateway() {
    let mut stage = Stage::bare().await;
    let source = home(&stage, json!({}), json!({}));
    source.import(&stage, &[]).await.assert_left("workspace", "once you have paired");
    stage.start_api().await;
    let (code, owner) = (stage.process().prints("?start=").await, stage.telegram.private(FRIEND));
    owner.say(&format!("/start {}", code.split_whitespace().next().unwrap()));
    owner.ask("hi", "re: hi").await;
    assert_eq!(source.import(&stage, &["--dry-run"]).await.items("brought"), ["workspace"]);
    assert!(!stage.path("workspaces").exists());
    assert_eq!(source.import(&stage, &[]).await.items("brought"), ["workspace"]);
    owner.ask("/memory", "Keeps bees").await;
}

#[tokio::test]
async fn an_operator_can_be_named_after_the_bot_has_come() {
    let stage = Stage::bare().await;
    let source = home(&stage, json!({}), json!({}));
    source.import(&stage, &[]).await;
    let report = source.import(&stage, &["--operator", "100"]).await;
    assert_eq!(report.items("brought"), ["bots.telegram.allowed_users", "workspace"]);
}

#[tokio::test]
async fn a_repeat_brings_what_is_new_and_undoes_no_change() {
    let stage = Stage::bare().await;
    let servers = json!({"mcp": {"servers": {"docs": {"command": "my docs", "args": ["a, b", ""]}}}});
    let source = home(&stage, json!({"allowFrom": [100]}), servers);
    source.write("workspace/SOUL.md", "old").write("workspace/USER.md", "old").write("skills/own/SKILL.md", "theirs");
    stage.write("caravan.yaml", "\u{feff}# mine\r\nBots:\r\n    telegram: {timeout_seconds: 9} # quick\r\n");
    stage.write("skills/own/SKILL.md", "mine");
    assert_eq!(source.import(&stage, &[]).await.items("kept"), ["skills/own"]);
    assert_eq!(settings(&stage)["mcp"]["docs"], json!({"command": ["my docs"], "args": ["a, b", ""]}));
    let yaml = std::fs::read_to_string(stage.path("caravan.yaml")).unwrap();
    assert_holds(&yaml, &["# mine\n", "# quick\n", "timeout_seconds: 9", telegram::TOKEN]);
    assert_holds(&source.run(&stage, &[]).finishes().await, &["nothing new"]);

    let yaml = yaml.split("\nmcp:").next().unwrap().replace("\"100\"", "100, 101");
    stage.write("caravan.yaml", &yaml);
    std::fs::write(in_workspace(&stage, "SOUL.md"), "mine").unwrap();
    std::fs::remove_file(in_workspace(&stage, "USER.md")).unwrap();
    source.write("workspace/SOUL.md", "new").write("workspace/MEMORY.md", "grown");
    let report = source.import(&stage, &[]).await;
    assert_eq!(report.items("brought"), ["workspace"]);
    assert!(matches!(&report.items("left")[..], [file] if file.ends_with("/SOUL.md")));
    let read = |path: PathBuf| std::fs::read_to_string(path).unwrap_or_default();
    assert_eq!(["SOUL.md", "USER.md", "MEMORY.md"].map(|name| read(in_workspace(&stage, name))), ["mine", "", "grown"]);
    assert_eq!([read(stage.path("caravan.yaml")), read(stage.path("skills/own/SKILL.md"))], [yaml, "mine".to_owned()]);
}

#[tokio::test]
async fn each_secret_is_found_or_reported_and_none_is_run() {
    let mut stage = Stage::bare().await;
    let reference = |source: &str, id: &str| json!({"source": source, "provider": source, "id": id});
    let keys = [
        ("inline", json!("a-${INLINE}")),
        ("shell", json!("$FROM_SHELL")),
        ("env", reference("env", "INLINE")),
        ("file", reference("file", "/a~1b/key")),
        ("store", reference("store", "STORED")),
        ("deleted", reference("store", "DELETED")),
        ("exec", reference("exec", "key")),
        ("unset", json!("${NOWHERE}")),
        ("spaced", json!("SECRET-with a space")),
        ("caravan", json!("sk-caravan-SECRET-1")),
    ];
    let providers = Value::from_iter(keys.map(|(name, key)| (name, provider(&stage.model, key))));
    let remote = json!({"url": "${NOWHERE}/mcp"});
    let rest = json!({
        "env": {"vars": {"INLINE": "SECRET-inline"}},
        "secrets": {"providers": {
            "file": {"source": "file", "path": "/elsewhere/.openclaw/keys.json"},
            "exec": {"source": "exec", "command": "/bin/sh", "args": ["-c", format!("touch {:?}", stage.path("ran"))]},
        }},
        "models": {"providers": providers},
        "agents": {"defaults": {"model": {"primary": "openai/gpt", "fallbacks": ["anthropic/claude", "exec/x", "env/stand-in"]}}},
        "mcp": {"servers": {"remote": remote, "some": {"command": "x", "toolFilter": {}}, "off": {"enabled": false}}},
    });
    let source = home(&stage, json!({"botToken": reference("exec", "token")}), rest);
    source.write("keys.json", json!({"a/b": {"key": "SECRET-file"}}));
    let signed_in = json!({"profiles": {"openai:me": {"type": "oauth", "provider": "openai", "access": "SECRET-1"}}});
    source.write("agents/main/agent/auth-profiles.json", signed_in);
    let rows = "INSERT INTO secret_store_entries VALUES ('team', 'STORED', 'SECRET-store', NULL), ('team', 'DELETED', 'x', 1);";
    drop(database(&source, "state/openclaw.sqlite", &format!("{STATE}{rows}")));

    // Neither is for the vendor that OpenClaw used, in the way that it did.
    stage.set("OPENAI_API_KEY", "SECRET-metered").set("ANTHROPIC_API_KEY", "SECRET-proxy");
    let proxy = stage.model.url.clone();
    stage.set("ANTHROPIC_BASE_URL", &proxy).set("FROM_SHELL", "SECRET-shell");
    let report = source.import(&stage, &[]).await;
    let taken = settings(&stage);
    let keys = taken["providers"].as_object().unwrap().iter().map(|(name, each)| (name, each["api_key"][0].clone()));
    assert_eq!(
        Value::from_iter(keys),
        json!({"inline": "a-SECRET-inline", "shell": "SECRET-shell", "env": "SECRET-inline", "file": "SECRET-file", "store": "SECRET-store"})
    );
    assert_eq!(taken["routing"]["coding"], json!(["env/stand-in"]));
    for (item, why) in [
        ("providers.deleted", "DELETED was not found"),
        ("providers.exec", "never runs"),
        ("providers.unset", "NOWHERE is not set"),
        ("providers.spaced", "would not start"),
        ("providers.caravan", "its own provider"),
        ("providers.openai", "sign-in"),
        ("providers.anthropic", "ANTHROPIC_API_KEY"),
        ("routing", "exec/x is left out"),
        ("bots.telegram", "never runs"),
        ("mcp.remote", "NOWHERE"),
        ("mcp.some", "toolFilter"),
        ("mcp.off", "switched off"),
    ] {
        report.assert_left(item, why);
    }
    assert!(!stage.path("ran").exists());
}

#[tokio::test]
async fn agents_keep_their_bots_keys_and_files_and_qq_comes_too() {
    let (mut stage, family) = (Stage::bare().await, Telegram::start().await);
    family.become_bot("43:SECRET-family", 1);
    let account = json!({"tokenFile": "family.token", "apiRoot": family.url, "allowFrom": [300]});
    let qq = json!({"appId": qq::APP_ID, "clientSecret": qq::SECRET, "allowFrom": [format!("qqbot:{}", qq::OPERATOR)]});
    let telegram = json!({"botToken": telegram::TOKEN, "accounts": {"Family": account, "old": {"enabled": false}}});
    let cook =
        json!({"id": "Cook", "model": "local/stand-in", "identity": {"name": "Basil", "theme": "a patient chef"}});
    let rest = json!({
        "agents": {"defaults": {"model": "local/stand-in"}, "list": [cook, {"id": "home", "default": true}]},
        "channels": {"telegram": telegram, "qqbot": qq},
        "bindings": [
            {"agentId": "cook", "match": {"channel": "telegram", "accountId": "family"}},
            {"agentId": "cook", "match": {"channel": "telegram", "peer": {"kind": "group", "id": "-1"}}},
        ],
    });
    let source = home(&stage, json!({}), rest);
    source.write("family.token", "43:SECRET-family\n").write("workspace-cook/SOUL.md", "Taste as you go.");
    source.write("credentials/telegram-allowFrom.json", json!({"allowFrom": ["100"]}));
    let profiles = json!({"profiles": {"local:own": {"type": "api_key", "provider": "local", "key": "SECRET-cook"}}});
    let table =
        format!("CREATE TABLE auth_profile_store (store_json); INSERT INTO auth_profile_store VALUES ('{profiles}')");
    drop(database(&source, "agents/cook/agent/openclaw-agent.sqlite", &table));

    let report = source.import(&stage, &[]).await;
    assert_eq!(report.items("left"), ["bots.telegram-old", "bindings/cook"]);
    stage.model.need_no_key();
    stage.start();
    family.private(300).ask("hi", "re: hi").await;
    let asked = stage.model.last_asked();
    assert!(asked.system().contains("Basil: a patient chef") && !asked.system().contains("Taste"));
    assert_holds(&stage.model.keys_seen().pop().flatten().unwrap(), &["SECRET-cook"]);
    family.private(OPERATOR).ask("hi", "re: hi").await;
    assert_holds(stage.model.last_asked().system(), &["Taste as you go", "Keeps bees"]);
    stage.qq.is_connected().await;
    assert_eq!(settings(&stage)["bots"]["qq"]["allowed_users"], json!([qq::OPERATOR]));
}

#[tokio::test]
async fn a_faulty_file_is_named_without_its_content_and_nothing_changes() {
    let (stage, source) = (Stage::bare().await, Source::of("openclaw"));
    for (text, words) in [
        ("{\n  a: SECRET-1,\n}", "at line 2"),
        ("{channels: {telegram: {allowFrom: 'SECRET-1'}}}", "channels.telegram.allowFrom has a form"),
        ("{$include: 'openclaw.json'}", "includes itself"),
        ("{agents: {$include: 'absent.json5'}}", "absent.json5 is not there"),
        (&"[".repeat(100_000), "more than 100 deep"),
    ] {
        let printed = source.write("openclaw.json", text).run(&stage, &[]).fails().await;
        assert!(printed.contains(words) && !printed.contains("SECRET"), "{printed}");
    }
    assert!(contents(&stage.path("")).is_empty());
    stage.write("caravan.yaml", "modle: {}");
    assert_holds(&home(&stage, json!({}), json!({})).run(&stage, &[]).fails().await, &["caravan.yaml", "modle"]);
    assert_eq!(contents(&stage.path("")).len(), 1);
}

#[tokio::test]
async fn neither_a_damaged_database_nor_a_mistyped_flag_makes_an_operator_and_a_linked_file_stays_linked() {
    let stage = Stage::bare().await;
    stage.write("elsewhere.yaml", "# mine\n");
    std::os::unix::fs::symlink("elsewhere.yaml", stage.path("caravan.yaml")).unwrap();
    let source = home(&stage, json!({}), json!({}));
    source.write("credentials/telegram-allowFrom.json", json!({"allowFrom": ["200"]}));
    source.import(&stage, &["--operator", "@me"]).await.assert_left("bots.telegram", "which of 200 is you");
    source.write("state/openclaw.sqlite", "no database".repeat(100));
    source.import(&stage, &[]).await.assert_left("workspace", "--operator");
    assert!(settings(&stage)["bots"]["telegram"]["allowed_users"].is_null() && stage.path("caravan.yaml").is_symlink());
}

#[tokio::test]
async fn an_agents_key_is_not_put_under_a_provider_that_has_another_address() {
    let (stage, other) = (Stage::bare().await, Model::start().await);
    stage.write("caravan.yaml", format!("providers:\n  local: {{base_url: '{}', models: [m]}}\n", other.url));
    let agents = json!({"list": [{"id": "main"}, {"id": "cook", "model": "local/stand-in"}]});
    let source = home(&stage, json!({}), json!({"agents": agents}));
    let profiles = json!({"profiles": {"local:own": {"type": "api_key", "provider": "local", "key": "SECRET-cook"}}});
    source.write("agents/cook/agent/auth-profiles.json", profiles);
    source.import(&stage, &[]).await.assert_left("providers.local", "another address");
    assert!(!settings(&stage).to_string().contains("SECRET-cook"));
}
