//! Random graphs, and a process that is killed at random.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;

use crate::support::model::Piece;
use crate::support::*;

const GRAPHS: usize = 12;
const STEPS: usize = 12;

#[tokio::test]
async fn each_step_has_one_result_after_its_dependencies_and_is_never_asked_again_once_it_has() {
    let (mut stage, mut random, mut delays) =
        (Stage::new().await, fastrand::Rng::with_seed(3), fastrand::Rng::with_seed(4));
    // Each call's task, all that it was shown, and an answer that no other call has.
    let calls = Arc::<Mutex<Vec<(String, String, String)>>>::default();
    let log = Arc::clone(&calls);
    stage.model.script(move |asked| {
        let mut log = log.lock();
        let answer = format!("<{}>", log.len());
        log.push((asked.task().unwrap().to_owned(), asked.all(), answer.clone()));
        Answer::text(&answer).after(Piece::Sleep(Duration::from_millis(delays.u64(0..30))))
    });
    let mut topics = Vec::new();
    for graph in 0..GRAPHS {
        let sources = Vec::from_iter((0..STEPS).map(|step| Vec::from_iter((0..step).filter(|_| random.u8(0..4) == 0))));
        let plan = Vec::from_iter(sources.iter().enumerate().map(|(step, sources)| {
            let expert = format!("s{step}#{}#{graph}", ["temp", "oasis"][step % 2]);
            json!({"id": step, "expert": expert, "instruction": format!("{graph}/{step}"), "depends_on": sources})
        }));
        let api = stage.start_api().await;
        topics.push((api.convene(&json!({"discussion": false, "plan": plan}).to_string(), json!({})).await, sources));
        stage.model.is_asked(stage.model.asked().len() + random.usize(0..2)).await;
        tokio::time::sleep(Duration::from_millis(random.u64(0..60))).await;
        stage.kill();
    }
    let api = stage.start_api().await;
    for (graph, (path, sources)) in topics.iter().enumerate() {
        // Kills this close together can park it.
        if api.outcome(path).await["status"] == "error" {
            api.post(&format!("{path}/retry"), "").await;
        }
        let (topic, calls) = (api.outcome(path).await, calls.lock().clone());
        assert_eq!((&topic["status"], &topic["post_count"]), (&json!("concluded"), &json!(STEPS)));
        let posts = column(&topic["posts"], "content");
        let last_call = |step| calls.iter().rfind(|(task, ..)| *task == format!("{graph}/{step}")).unwrap();
        for (step, sources) in sources.iter().enumerate() {
            let (_, shown, answer) = last_call(step);
            assert!(posts.contains(answer), "{graph}/{step} was asked again after it had a result");
            assert!(sources.iter().all(|&source| shown.contains(&last_call(source).2)), "{graph}/{step} started early");
        }
    }
    let sessions = api.get("/sessions/oasis").await.json;
    assert_eq!(column(&sessions["sessions"], "message_count"), ["3"; GRAPHS * STEPS / 2]);
}
