//! Clocks and gauges.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::support::Stage;

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

pub fn spread(times: impl IntoIterator<Item = f64>) -> String {
    let times = Vec::from_iter(times);
    let [median, worst] = [0.5, 1.0].map(|share| quantile(times.clone(), share));
    format!("{median:.1} ms, and {worst:.1} at worst of {}", times.len())
}

/// In milliseconds.
pub async fn timed<T>(work: impl Future<Output = T>) -> (f64, T) {
    let started = Instant::now();
    let result = work.await;
    (milliseconds(started.elapsed()), result)
}

/// From launch to exit, in milliseconds.
pub async fn time_verb(stage: &Stage, verb: &str) -> f64 {
    let mut command = stage.command(crate::support::binary());
    command.args(verb.split(' ')).stdout(Stdio::null()).stderr(Stdio::null());
    let time = move || {
        let started = Instant::now();
        assert!(command.status().unwrap().success(), "{command:?}");
        milliseconds(started.elapsed())
    };
    // The stand-ins need this thread meanwhile.
    tokio::task::spawn_blocking(time).await.unwrap()
}

pub fn resident_megabytes(stage: &mut Stage) -> f64 {
    megabytes(stage, "VmRSS:")
}

pub fn peak_megabytes(stage: &mut Stage) -> f64 {
    megabytes(stage, "VmHWM:")
}

fn megabytes(stage: &mut Stage, field: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", stage.process().pid())).unwrap();
    let (_, rest) = status.split_once(field).unwrap_or_else(|| panic!("it has ended: {}", stage.process().output()));
    rest.split_whitespace().next().unwrap().parse::<f64>().unwrap() / 1024.0
}
