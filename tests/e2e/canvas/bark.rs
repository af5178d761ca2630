//! The operator's own Bark server, and where a notification leads.

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::support::process::none_runs;

async fn server_other_than(stage: &Stage, old: i32) -> i32 {
    let read = || std::fs::read_to_string(stage.path("bark/pid")).ok()?.parse().ok();
    until(|| read().filter(|pid| *pid != old).ok_or("no new bark-server".to_owned())).await
}

#[tokio::test]
async fn it_is_kept_running_takes_the_pushes_and_they_lead_to_the_tunnel() {
    let mut stage = stage().await;
    let program = install(&stage, "bark-server");
    stage.unset("BARK_URL").set("PORT_BARK", &free_port());
    // Were the server passed over, the push would go to a dead proxy and not to the public one.
    let dead = DeadPort::new();
    stage.set("HTTPS_PROXY", &dead.url).start_api().await;
    let (first, start) = (server_other_than(&stage, 0).await, open_tunnel(&stage).await);
    let friend = stage.telegram.private(FRIEND);
    stage.use_tool(&friend, "set_push_key", json!({"key": "DeviceKey"})).await;
    assert_eq!(
        stage.use_tool(&friend, "send_push_notification", json!({"title": "Tea", "body": "Ready"})).await,
        "Sent."
    );
    let push: serde_json::Value = serde_json::from_slice(&std::fs::read(stage.path("bark/push")).unwrap()).unwrap();
    assert_eq!(push["url"], format!("https://{}/", start.hostname));

    kill_process(Pid::from_raw(first).unwrap(), Signal::KILL).unwrap();
    server_other_than(&stage, first).await;
    stage.process().prints("bark-server has ended").await;
    assert!(!stage.process().output().contains("DeviceKey"));
    stage.kill();
    none_runs(program.to_str().unwrap()).await;
}

#[tokio::test]
async fn a_port_without_the_program_is_pointed_out() {
    stage().await.set("PORT_BARK", &free_port()).start().prints("bark-server is not on the PATH").await;
}
