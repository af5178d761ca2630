//! Commands, and their sandbox.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_command_and_python_run_at_once_and_give_their_output_and_status() {
    let stage = Stage::serving().await;
    let calls = json!([["run_command", {"command": "echo out; echo err >&2; exit 3"}], ["run_python_code", {"code": "print('骆驼' * 2)"}], ["list_allowed_commands", {}]]);
    let results = stage.use_tools(&stage.telegram.private(FRIEND), calls).await;
    assert_eq!(results[..2], ["out\nerr\n[exit code 3]", "骆驼骆驼\n[exit code 0]"]);
    assert_holds(&results[2], &["in a sandbox"]);
    let timed = json!({"command": "timeout 0.1 sleep 9; echo after $?"});
    assert_eq!(stage.use_tool(&stage.telegram.private(FRIEND), "run_command", timed).await, "after 124\n[exit code 0]");
}

#[tokio::test]
async fn a_command_has_no_secret_no_store_no_network_and_no_hold_on_the_gateway() {
    let mut stage = Stage::new().await;
    stage.write("outside", "classified");
    let (gateway, port) =
        (stage.start().pid().as_raw_nonzero(), stage.model.url.split([':', '/']).nth(4).unwrap().to_owned());
    let mode = |stage: &Stage| std::fs::metadata(stage.path("outside")).unwrap().permissions();
    let (user, before) = (stage.telegram.private(FRIEND), mode(&stage));
    let refused = [
        "cat ../../caravan.redb".to_owned(),
        "ls ..".to_owned(),
        "echo x > ../../outside".to_owned(),
        "ln ../../outside here".to_owned(),
        "ln -s ../../outside link && cat link".to_owned(),
        format!("cat /proc/{gateway}/environ"),
        format!("kill -0 {gateway}"),
        "kill -0 $PPID".to_owned(),
        format!("taskset -p 1 {gateway}"),
        format!("echo > /dev/tcp/127.0.0.1/{port}"),
        "python3 -c 'import socket; socket.socket(socket.AF_UNIX)'".to_owned(),
    ];
    let calls = refused
        .iter()
        .map(String::as_str)
        .chain(["chmod 0 ../../outside; env"])
        .map(|command| json!(["run_command", {"command": command}]));
    let results = stage.use_tools(&user, calls.collect()).await;
    for (command, result) in refused.iter().zip(&results) {
        assert!(!result.ends_with("[exit code 0]"), "{command}: {result}");
    }
    let environment = results.last().unwrap();
    assert!(
        environment.contains("PATH=")
            && [model::KEY, "SECRET", "sk-operator"].iter().all(|secret| !environment.contains(secret))
    );
    assert_eq!((std::fs::read(stage.path("outside")).unwrap(), mode(&stage)), (b"classified".to_vec(), before));
}

#[tokio::test]
async fn a_command_that_hangs_floods_or_leaves_children_is_ended_with_all_of_them() {
    let mut stage = Stage::new().await;
    stage.set("EXEC_TIMEOUT", "2").start();
    let mark = format!("sleep 600.{}", fastrand::u32(..));
    let commands = [
        format!("echo begun; {mark} & {mark}"),
        "yes".to_owned(),
        format!("setsid -f sh -c 'setsid {mark} & {mark}'; sleep 0.2"),
    ];
    let results = stage
        .use_tools(
            &stage.telegram.private(FRIEND),
            json!(commands.map(|command| json!(["run_command", {"command": command}]))),
        )
        .await;
    assert_eq!(results[0], "begun\n[It was killed after 2 seconds.]");
    assert_holds(&results[1], &["killed after 8 MB"]);
    process::none_runs(&mark).await;
}

#[tokio::test]
async fn stop_ends_a_command() {
    let stage = Stage::serving().await;
    let (user, mark) = (stage.telegram.private(FRIEND), format!("sleep 600.{}", fastrand::u32(..)));
    user.say(&using(json!([["run_command", {"command": mark}]])));
    until(|| process::is_running(&mark).then_some(()).ok_or("not started".into())).await;
    assert_eq!(user.ask("/stop", "Stopped").await.text, "⏹ Stopped.");
    process::none_runs(&mark).await;
    stage.model.script(|_| Answer::text("fine"));
    user.ask("and?", "fine").await;
    assert_holds(stage.model.last_asked().contents("tool")[0], &["outcome is unknown"]);
}
