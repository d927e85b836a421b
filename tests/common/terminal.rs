//! Runs a command on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::PATIENCE;

/// A command that has a terminal of 80 by 24 to itself.
pub struct Terminal {
    child: Child,
    keyboard: File,
    screen: Arc<Mutex<vt100::Parser>>,
    reader: Option<JoinHandle<()>>,
}

#[allow(unsafe_code)]
impl Terminal {
    pub fn start(command: Command) -> Self {
        let (child, keyboard) = spawn_on_terminal(command);
        let screen = Arc::new(Mutex::new(vt100::Parser::default()));
        let (mut output, parser) = (keyboard.try_clone().unwrap(), Arc::clone(&screen));
        let read = move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                parser.lock().unwrap().process(&bytes[..count]);
            }
        };
        Self {
            child,
            keyboard,
            screen,
            reader: Some(std::thread::spawn(read)),
        }
    }

    pub fn screen(&self) -> String {
        self.screen.lock().unwrap().screen().contents()
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        let size = libc::winsize {
            ws_row: rows,
            ws_col: columns,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        self.screen
            .lock()
            .unwrap()
            .screen_mut()
            .set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        // SAFETY: the descriptor is open, and the call only reads `size`.
        unsafe { libc::ioctl(self.keyboard.as_raw_fd(), libc::TIOCSWINSZ, &size) };
        self
    }

    #[track_caller]
    pub fn wait_until(&mut self, is_there: impl Fn(&str) -> bool) -> &mut Self {
        let started = Instant::now();
        while !is_there(&self.screen()) {
            assert!(started.elapsed() < PATIENCE, "{}", self.screen());
            std::thread::sleep(Duration::from_millis(2));
        }
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(|screen| screen.contains(text))
    }

    /// The exit status, after checking that the terminal is as it was found.
    #[track_caller]
    pub fn end(&mut self) -> Option<i32> {
        let status = self.child.wait().unwrap();
        self.reader.take().unwrap().join().unwrap();
        // SAFETY: all zeros is a valid `termios`, which the call only fills in.
        let modes = unsafe {
            let mut modes: libc::termios = std::mem::zeroed();
            libc::tcgetattr(self.keyboard.as_raw_fd(), &mut modes);
            modes
        };
        let parser = self.screen.lock().unwrap();
        assert!(!parser.screen().alternate_screen() && !parser.screen().hide_cursor());
        assert_ne!(modes.c_lflag & libc::ECHO, 0);
        status.code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Gives the command a controlling terminal, as a shell does, and returns its other end.
#[allow(unsafe_code)]
fn spawn_on_terminal(mut command: Command) -> (Child, File) {
    let (keyboard, terminal) = open(80);
    let [input, output] = [(); 2].map(|()| terminal.try_clone().unwrap());
    command
        .env("TERM", "xterm")
        .stdin(input)
        .stdout(output)
        .stderr(terminal);
    // SAFETY: both calls are safe between a fork and an exec.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            libc::ioctl(0, libc::TIOCSCTTY as _, 0);
            Ok(())
        });
    }
    (command.spawn().unwrap(), keyboard)
}

/// Closes the command's terminal once it has drawn `text` after `keys`, and gives its exit status.
pub fn hang_up_after(command: Command, keys: &str, text: &str) -> Option<i32> {
    let (mut child, mut keyboard) = spawn_on_terminal(command);
    let (mut parser, mut keys, mut bytes) = (vt100::Parser::default(), Some(keys), [0; 4096]);
    while !parser.screen().contents().contains(text) {
        let count = keyboard.read(&mut bytes).unwrap();
        parser.process(&bytes[..count]);
        if let Some(keys) = keys.take() {
            keyboard.write_all(keys.as_bytes()).unwrap();
        }
    }
    drop(keyboard);
    child.wait().unwrap().code()
}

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
