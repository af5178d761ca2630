//! The binary as a child process, with all that it prints.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::thread::JoinHandle;

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process};

use super::until;

pub struct Process {
    child: Child,
    printed: Arc<Mutex<Vec<u8>>>,
    reader: Option<JoinHandle<()>>,
}

impl Process {
    pub fn spawn(mut command: Command) -> Self {
        let (mut output, writer) = std::io::pipe().unwrap();
        let child = command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let printed = Arc::<Mutex<Vec<u8>>>::default();
        let sink = Arc::clone(&printed);
        let reader = std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(length @ 1..) = output.read(&mut buffer) {
                sink.lock().extend(&buffer[..length]);
            }
        });
        Self { child, printed, reader: Some(reader) }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn output(&self) -> String {
        String::from_utf8_lossy(&self.printed.lock()).into_owned()
    }

    /// Returns the rest of the line that holds `needle`.
    pub async fn prints(&self, needle: &str) -> String {
        until(|| {
            let output = self.output();
            let rest = output.split_once(needle).and_then(|(_, rest)| rest.split_once('\n'));
            rest.map(|(line, _)| line.to_owned()).ok_or_else(|| format!("no {needle:?} in {output:?}"))
        })
        .await
    }

    pub fn type_lines(&mut self, lines: &[&str]) -> &mut Self {
        for line in lines {
            writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
        }
        self
    }

    /// Ends its input, and returns all that it printed before it exited well.
    pub async fn finishes(&mut self) -> String {
        assert_eq!(self.exit_code().await, Some(0), "{}", self.output());
        self.output()
    }

    pub async fn fails(&mut self) -> String {
        assert_eq!(self.exit_code().await, Some(1), "{}", self.output());
        self.output()
    }

    pub async fn terminate(&mut self) {
        kill_process(self.pid(), Signal::TERM).unwrap();
        self.finishes().await;
    }

    async fn exit_code(&mut self) -> Option<i32> {
        self.child.stdin = None;
        let status =
            until(|| self.child.try_wait().unwrap().ok_or_else(|| format!("running: {}", self.output()))).await;
        if let Some(reader) = self.reader.take() {
            reader.join().unwrap();
        }
        status.code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("The binary printed:\n{}", self.output());
        }
    }
}

/// Waits until no process has `mark` among its arguments.
pub async fn none_runs(mark: &str) {
    until(|| if is_running(mark) { Err(format!("{mark} is still running")) } else { Ok(()) }).await;
}

pub fn is_running(mark: &str) -> bool {
    let arguments = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| std::fs::read(entry.path().join("cmdline")).ok());
    arguments.into_iter().any(|line| String::from_utf8_lossy(&line).contains(mark))
}
