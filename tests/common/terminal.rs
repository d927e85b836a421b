//! Runs a command with its standard error on a pseudo-terminal.

use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;
use std::process::{Command, Stdio};
use std::ptr::null_mut;

/// All that the command wrote to a terminal of this width.
pub fn stderr_on_terminal(mut command: Command, columns: u16) -> String {
    let (mut screen, terminal) = open(columns);
    command.env("TERM", "xterm").stdin(Stdio::null());
    command.stdout(Stdio::null()).stderr(terminal);
    let mut child = command.spawn().unwrap();
    // Reading ends only when no one holds the terminal, and on Linux it ends with an error.
    drop(command);
    let mut bytes = Vec::new();
    screen.read_to_end(&mut bytes).ok();
    child.wait().unwrap();
    String::from_utf8(bytes).unwrap()
}

#[allow(unsafe_code)]
fn open(columns: u16) -> (File, File) {
    let (mut screen, mut terminal) = (0, 0);
    let mut size = libc::winsize {
        ws_row: 24,
        ws_col: columns,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    // SAFETY: the pointers are to locals or may be null, and nothing else owns the new descriptors.
    unsafe {
        let (name, modes) = (null_mut(), null_mut());
        let failed = libc::openpty(&mut screen, &mut terminal, name, modes, &raw mut size);
        assert_eq!(failed, 0, "{}", std::io::Error::last_os_error());
        for descriptor in [screen, terminal] {
            libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
        }
        (File::from_raw_fd(screen), File::from_raw_fd(terminal))
    }
}
