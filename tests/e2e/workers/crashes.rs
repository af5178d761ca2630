//! Each party is killed in mid-step, and the goal still completes, with each result recorded once.

use super::*;

/// Ann waits to be let go. Bob builds on her work.
const SCRIPT: &str = "case $me in\n\
    ann) echo ann >>log; pwd >$here/at; mv $here/at $here/halfway; until [ -e $here/go ]; do sleep 0.1; done; touch $here/ended;;\n\
    bob) echo bob >>log;;\n\
    esac; echo \"$me is done\"";

struct Scene {
    stage: Stage,
    nats: Nats,
    user: telegram::Seat,
    /// With the one that has Ann's step last.
    workers: Vec<Process>,
}

impl Scene {
    async fn in_mid_step() -> Self {
        let (stage, nats, user) = team(SCRIPT).await;
        give_repo(&stage, &user).await;
        let mut workers = vec![nats.worker(&stage, "one", CODER).await, nats.worker(&stage, "two", CODER).await];
        let task = |name, after| ("delegate", serde_json::json!({"assignee": name, "task": "Write", "after": after}));
        stage.model.answers([Answer::calls(&[task("ann", ""), task("bob", "ann")])]);
        user.say("/team Build it");
        appears(&stage, "halfway").await;
        if std::fs::read_to_string(stage.path("halfway")).unwrap().contains("/one/") {
            workers.reverse();
        }
        Self { stage, nats, user, workers }
    }

    async fn completes(self, runs_of_ann: usize) {
        let Self { stage, user, .. } = &self;
        stage.write("go", "");
        user.press(&user.sees("Merge this work?").await, "Approve");
        user.sees("Merged into main.").await;
        assert_eq!(coding::git(stage, "show main:log"), "ann\nbob");
        assert_eq!([runs_of(stage, "ann"), runs_of(stage, "bob")], [runs_of_ann, 1]);
        assert_eq!([user.count("ann is done"), user.count("bob is done"), stage.model.asked().len()], [1, 1, 2]);
    }
}

#[tokio::test]
async fn a_lost_workers_step_goes_to_another() {
    let mut scene = Scene::in_mid_step().await;
    scene.workers.pop();
    scene.completes(2).await;
}

#[tokio::test]
async fn a_worker_that_comes_back_late_is_not_heard() {
    use rustix::process::{Signal, kill_process};
    let scene = Scene::in_mid_step().await;
    kill_process(scene.workers[1].pid(), Signal::STOP).unwrap();
    until(|| (runs_of(&scene.stage, "ann") == 2).then_some(()).ok_or("no second run".to_owned())).await;
    scene.stage.write("go", "");
    kill_process(scene.workers[1].pid(), Signal::CONT).unwrap();
    scene.completes(2).await;
}

#[tokio::test]
async fn a_restarted_gateway_finds_its_job_still_running() {
    let mut scene = Scene::in_mid_step().await;
    scene.stage.kill();
    scene.stage.start().prints("Listening on").await;
    scene.completes(1).await;
}

#[tokio::test]
async fn a_result_waits_for_a_gateway_that_is_down() {
    let mut scene = Scene::in_mid_step().await;
    scene.stage.kill();
    scene.stage.write("go", "");
    let clones = ["one", "two"].map(|name| scene.stage.path(name).join(".caravan/clones"));
    let is_left = || clones.iter().any(|folder| folder.read_dir().is_ok_and(|mut all| all.next().is_some()));
    until(|| (!is_left()).then_some(()).ok_or("it is still at work".to_owned())).await;
    scene.stage.start();
    scene.completes(1).await;
}

#[tokio::test]
async fn a_step_outlives_the_nats_server() {
    let mut scene = Scene::in_mid_step().await;
    scene.nats.kill();
    scene.stage.write("go", "");
    appears(&scene.stage, "ended").await;
    scene.nats.revive().await;
    scene.completes(1).await;
}

#[tokio::test]
async fn a_command_outside_a_worktree_is_run_again_only_when_asked() {
    let (stage, nats, user) = team("[ -e $here/begun ] || { touch $here/begun; sleep 600; }; echo Second try").await;
    let first = nats.worker(&stage, "one", CODER).await;
    user.say("@ann send the invoices");
    appears(&stage, "begun").await;
    let _second = nats.worker(&stage, "two", CODER).await;
    drop(first);
    let notice = user.sees("may have had effects").await;
    assert_eq!(runs_of(&stage, "ann"), 1);
    user.press(&notice, "Continue");
    user.sees("Second try").await;
}

#[tokio::test]
async fn the_user_and_not_the_leader_decides_whether_a_members_lost_command_is_run_again() {
    let (stage, nats, user) = team("[ -e $here/begun ] || { touch $here/begun; sleep 600; }; echo Second try").await;
    let first = nats.worker(&stage, "one", CODER).await;
    stage.model.answers([Answer::delegate(&[("ann", "Count the invoices")])]);
    user.say("/team Do the books");
    appears(&stage, "begun").await;
    let _second = nats.worker(&stage, "two", CODER).await;
    drop(first);
    let question = user.sees("may have had effects").await;
    assert_eq!([runs_of(&stage, "ann"), stage.model.asked().len()], [1, 1]);
    user.press(&question, "Approve");
    user.sees("Second try").await;
    assert_eq!(runs_of(&stage, "ann"), 2);
}

#[tokio::test]
async fn a_model_step_starts_again_by_itself() {
    let (mut stage, local) = (Stage::new().await, Model::start().await);
    let nats = Nats::start(&mut stage, "").await;
    let api = stage.start_api().await;
    local.answers([Answer::never(), Answer::text("From afar")]);
    let first = nats.model_worker(&stage, "one", "--label gpu", &local.url).await;
    let topic = api.convene("discussion: false\nplan: [{expert: 'data#temp#1', on: gpu}]", serde_json::json!({})).await;
    local.is_asked(1).await;
    drop(first);
    let _second = nats.model_worker(&stage, "two", "--label gpu", &local.url).await;
    assert_holds(&api.get(&format!("{topic}/conclusion")).await.raw, &["From afar"]);
    assert_eq!([local.asked().len(), stage.model.asked().len()], [2, 0]);
}
