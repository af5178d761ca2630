//! What to do after the WebSocket has closed.

use crate::Trouble;

pub enum Next {
    Resume,
    /// Resume, after a long wait.
    Rest,
    RenewToken,
    Identify,
    AskForLess,
    /// Tell the operator, and identify.
    Report(Trouble),
    Stop(Trouble),
}

pub fn after(code: Option<u16>) -> Next {
    match code.unwrap_or_default() {
        4008 => Next::Rest,
        4004 => Next::RenewToken,
        4006 | 4007 | 4900..=4913 => Next::Identify,
        code @ (4001 | 4002 | 4010..=4012) => Next::Report(Trouble::Protocol(code.to_string())),
        4013 | 4014 => Next::AskForLess,
        4914 => Next::Stop(Trouble::Delisted),
        4915 => Next::Stop(Trouble::Banned),
        _ => Next::Resume,
    }
}
