use axum::http::{HeaderMap, StatusCode};
use axum::{Json, Router, routing};

use super::*;

/// Each check of this kind, as `status: message`.
fn found(report: &str, kind: &str) -> String {
    let report: Value = serde_json::from_str(report).unwrap();
    let checks = report["checks"].as_array().unwrap().iter().filter(|check| check["check"] == kind);
    checks
        .map(|check| format!("{}: {}\n", check["status"].as_str().unwrap(), check["message"].as_str().unwrap()))
        .collect()
}

#[tokio::test]
async fn a_sound_set_up_passes_with_or_without_a_gateway_and_no_model_is_called() {
    let mut stage = stage().await;
    stage.cli(&["setup"]).await;
    for has_gateway in [false, true] {
        if has_gateway {
            stage.start_api().await;
        }
        let report = stage.cli(&["doctor", "--json"]).await;
        for kind in ["settings", "store", "port", "key", "model", "bot", "sandbox", "clock", "modes"] {
            assert!(found(&report, kind).starts_with("ok: "), "{kind} in {report}");
        }
        assert_holds(&found(&report, "privacy"), &["warning: ", "@caravan_bot", "/setprivacy"]);
        assert_holds(&found(&report, "disk"), &[" MB "]);
    }
    assert_holds(&stage.cli(&["doctor"]).await, &["✓ Bot: Telegram accepts", "Nothing has failed"]);
    assert_eq!(stage.model.keys_seen(), []);
}

#[tokio::test]
async fn each_fault_comes_with_its_cure() {
    let list = async |headers: HeaderMap| match headers["authorization"] == "Bearer good" {
        true => Ok(([("date", "Sun, 06 Nov 1994 08:49:37 GMT")], Json(json!({"data": [{"id": "another"}]})))),
        false => Err((StatusCode::UNAUTHORIZED, Json(json!({"error": {"message": "Incorrect API key: hunter2"}})))),
    };
    let (url, dead) = (serve(Router::new().route("/v1/models", routing::get(list))).await, DeadPort::new());
    let mut stage = stage().await;
    let absent = stage.path("cloudflared").display().to_string();
    stage.set("LLM_BASE_URL", &format!("{url}/v1")).set("LLM_API_KEY", "good,hunter2");
    stage.set("LLM_FALLBACK_BASE_URL", &dead.url).set("LLM_FALLBACK_MODEL", "spare");
    stage.set("TELEGRAM_BOT_TOKEN", "42:hunter2").with_qq().with_onebot();
    stage.set("CARAVAN_TUNNEL", "on").set("CLOUDFLARED", &absent).set("PORT_AGENT", url.rsplit(':').next().unwrap());
    std::fs::set_permissions(stage.path(".env"), std::fs::Permissions::from_mode(0o644)).unwrap();
    let report = stage.run(&["doctor", "--json"]).fails().await;
    for (kind, expected) in [
        ("key", &["ok: (1/2)", "failed: (2/2)", "correct LLM_API_KEY", "is down"][..]),
        ("model", &["failed: ", "Correct LLM_MODEL", "skipped: spare"]),
        ("bot", &["failed: Bot telegram", "@BotFather", "ok: QQ accepts", "skipped: Only a running"]),
        ("port", &["failed: ", "PORT_AGENT"]),
        ("tunnel", &["failed: ", "is not installed"]),
        ("clock", &["failed: ", "network time"]),
        ("modes", &["failed: ", "chmod 600 "]),
    ] {
        assert_holds(&found(&report, kind), expected);
    }
    assert!(!report.contains("hunter2") && report.contains(r#""ok": false"#), "{report}");

    stage.write("caravan.redb", "This is no store, and is long enough to be read as one. ".repeat(100));
    assert_holds(&found(&stage.run(&["doctor", "--json"]).fails().await, "store"), &["failed: ", "backup"]);
    stage.write("caravan.yaml", "modle: {}");
    assert_holds(&stage.run(&["doctor"]).fails().await, &["✗ Settings: ", "line 1", "✗ File modes"]);
}
