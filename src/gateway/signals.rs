//! What the system asks of the process.

use anyhow::Result;

#[derive(PartialEq)]
pub enum Signal {
    Stop,
    #[cfg_attr(not(unix), expect(dead_code))]
    Reload,
}

pub struct Signals {
    stops: Stops,
    #[cfg(unix)]
    hangups: tokio::signal::unix::Signal,
    #[cfg(unix)]
    had_terminal: bool,
}

#[cfg(unix)]
struct Stops([tokio::signal::unix::Signal; 2]);

#[cfg(not(unix))]
struct Stops(tokio::signal::windows::CtrlC);

pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut stops = Stops::new()?;
    Ok(async move { stops.next().await })
}

#[cfg(unix)]
mod unix {
    use std::io::IsTerminal;

    use tokio::signal::unix::{SignalKind, signal};

    use super::{Result, Signal, Signals, Stops};

    impl Stops {
        pub fn new() -> Result<Self> {
            Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
        }

        pub async fn next(&mut self) {
            let [interrupt, terminate] = &mut self.0;
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        }
    }

    impl Signals {
        pub fn new() -> Result<Self> {
            let had_terminal = std::io::stderr().is_terminal();
            Ok(Self { stops: Stops::new()?, hangups: signal(SignalKind::hangup())?, had_terminal })
        }

        pub async fn next(&mut self) -> Signal {
            tokio::select! {
                () = self.stops.next() => Signal::Stop,
                // A terminal that is closed sends the same signal.
                _ = self.hangups.recv() => match self.had_terminal && !std::io::stderr().is_terminal() {
                    true => Signal::Stop,
                    false => Signal::Reload,
                },
            }
        }
    }
}

#[cfg(not(unix))]
mod windows {
    use super::{Result, Signal, Signals, Stops};

    impl Stops {
        pub fn new() -> Result<Self> {
            Ok(Self(tokio::signal::windows::ctrl_c()?))
        }

        pub async fn next(&mut self) {
            self.0.recv().await;
        }
    }

    impl Signals {
        pub fn new() -> Result<Self> {
            Ok(Self { stops: Stops::new()? })
        }

        pub async fn next(&mut self) -> Signal {
            self.stops.next().await;
            Signal::Stop
        }
    }
}
