//! Ctrl-C, and other requests to end.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

static WIND_UP: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// From now on, a first request only sets this flag, so that the work can keep its best so far.
pub fn wind_up_flag() -> Arc<AtomicBool> {
    let flag = WIND_UP.get_or_init(Arc::default);
    #[cfg(not(unix))]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::clone(flag));
    Arc::clone(flag)
}

/// Installs handlers for the termination signals, which remove temporary files before the process
/// ends.
#[cfg(unix)]
pub fn watch() -> std::io::Result<()> {
    use std::sync::atomic::Ordering::Relaxed;

    use signal_hook::consts::{
        SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ,
    };

    // Past a limit on file size, a write should fail and be cleaned up, not kill the process.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    let mut handled = vec![SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU];
    // A handler would undo `nohup`, which starts the process with SIGHUP ignored.
    let ignored_mask = get_ignored_signal_mask();
    handled.retain(|signal| ignored_mask & (1 << (signal - 1)) == 0);
    handled.extend([SIGINT, SIGTERM]);

    let mut signals = signal_hook::iterator::Signals::new(handled)?;
    let handle_signals = move || {
        while let Some(signal) = signals.forever().next() {
            // A closing terminal can send SIGHUP repeatedly, and SIGXCPU repeats every second.
            let may_repeat = matches!(signal, SIGHUP | SIGXCPU);
            let shutdown_flag = WIND_UP.get().filter(|_| signal != SIGQUIT);
            if shutdown_flag.is_some_and(|flag| !flag.swap(true, Relaxed) || may_repeat) {
                // One request often arrives twice: once for the process, and once for its group.
                std::thread::sleep(std::time::Duration::from_secs(1));
                signals.pending().for_each(drop);
            } else {
                let _checkpoint_guard = devo::abandon_checkpoint_writes();
                ctrnn_core::files::abandon_writes();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    };
    std::thread::Builder::new().spawn(handle_signals).map(drop)
}

/// Returns a mask whose bit `n - 1` is set if signal `n` may be ignored.
///
/// `sigaction` has no safe wrapper, so this reads Linux's `/proc`. Elsewhere it relies on `nohup`
/// never leaving standard error on a terminal.
#[cfg(unix)]
fn get_ignored_signal_mask() -> u128 {
    use std::io::IsTerminal;

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|digits| u128::from_str_radix(digits.trim(), 16).ok());
    mask.unwrap_or_else(|| (!std::io::stderr().is_terminal()).into())
}
