//! Confines the calling thread: Landlock for files, and seccomp for the network and what Landlock leaves open.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};
use rustix::process::{Resource, Rlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::Jail;

/// The first that covers truncation, from Linux 6.2.
const NEEDED: ABI = ABI::V3;
const LARGEST_FILE: u64 = 1 << 30;
const MOST_PROCESSES: u64 = 4096;
const SYSTEM: [&str; 16] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/fonts",
    "/etc/group",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/nsswitch.conf",
    "/etc/passwd",
    "/etc/ssl/openssl.cnf",
    "/dev/random",
    "/dev/urandom",
];
/// Languages and tools that keep part of themselves in `/etc`, under names that start so.
const SETTINGS: [&str; 5] = ["java", "python", "perl", "ImageMagick", "texmf"];
const DEVICES: [&str; 2] = ["/dev/null", "/dev/zero"];

/// The network, and ways to other processes and their state.
const REFUSED: &[i64] = &[
    libc::SYS_socket,
    libc::SYS_io_uring_setup,
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_ptrace,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_mq_open,
    libc::SYS_inotify_add_watch,
    libc::SYS_fanotify_init,
    libc::SYS_syslog,
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
];
/// Their first argument names a process, and 0 is the caller.
const OWN_PROCESS_ONLY: [i64; 5] = [
    libc::SYS_prlimit64,
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setattr,
];
/// For a kernel whose Landlock cannot keep signals in.
const SIGNALS: &[i64] = &[
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_pidfd_send_signal,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
];
/// Landlock lets a file's mode, owner, times and attributes be changed anywhere. These do nothing and report success,
/// since `cp`, `tar` and `git` would give up on an error.
const IGNORED: &[i64] = &[
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    // `fchmodat2`, `setxattrat` and `removexattrat`, which have these numbers on every architecture.
    452,
    463,
    466,
];
/// The same calls have other numbers in x86-64's 32-bit mode.
const X32: i64 = 0x4000_0000;

/// Anything less than the whole of it is an error.
pub fn enter(jail: &Jail) -> Result<()> {
    let settings = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = settings.filter(|entry| {
        SETTINGS.iter().any(|start| entry.file_name().as_encoded_bytes().starts_with(start.as_bytes()))
    });
    let system = SYSTEM
        .iter()
        .map(PathBuf::from)
        .chain(settings.map(|entry| entry.path()))
        .filter_map(|path| path.canonicalize().ok());
    let system = Vec::from_iter(system).into_iter();
    let own_place = jail.writable.canonicalize()?;
    ensure!(
        !system.clone().any(|folder| own_place.starts_with(folder)),
        "the home folder is among the system's programs"
    );
    for (resource, limit) in [(Resource::Fsize, LARGEST_FILE), (Resource::Nproc, MOST_PROCESSES), (Resource::Core, 0)] {
        // It fails only where the limit is lower already.
        let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
    }
    let ruleset =
        || Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::from_all(NEEDED));
    let scoped = ruleset()?.scope(Scope::Signal);
    let keeps_signals_in = scoped.is_ok();
    let special = AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeFifo | AccessFs::MakeSock;
    let status = (scoped.or_else(|_| ruleset())?.create()?)
        .add_rules(path_beneath_rules(system.chain(jail.readable.iter().cloned()), AccessFs::from_read(NEEDED)))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::from_file(NEEDED)))?
        .add_rules(path_beneath_rules([&jail.writable], AccessFs::from_all(NEEDED) & !special))?
        .restrict_self()?;
    ensure!(status.ruleset == RulesetStatus::FullyEnforced && status.no_new_privs, "Landlock is only partly enforced");
    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;

    let when = |argument, test, value| {
        SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?])
    };
    let always = |calls: &[i64]| calls.iter().map(|&call| (call, Vec::new())).collect::<Vec<_>>();
    // A datagram socket of a pair can still send to any other by its path.
    let mut conditional = vec![(libc::SYS_socketpair, vec![when(1, SeccompCmpOp::MaskedEq(0b10), 0b10)?])];
    for call in OWN_PROCESS_ONLY {
        conditional.push((call, vec![when(0, SeccompCmpOp::Ne, 0)?]));
    }
    filter([always(REFUSED), always(if keeps_signals_in { &[] } else { SIGNALS }), conditional].concat(), libc::EPERM)?;
    filter(always(IGNORED), 0)
}

fn filter(calls: Vec<(i64, Vec<SeccompRule>)>, errno: i32) -> Result<()> {
    let rules: BTreeMap<_, _> =
        calls.into_iter().flat_map(|(call, rules)| [(call, rules.clone()), (call | X32, rules)]).collect();
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(errno.cast_unsigned()),
        std::env::consts::ARCH.try_into()?,
    )?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
