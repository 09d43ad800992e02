import { execFileSync, spawn } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { aScratch } from './scratch.ts';
import { installSwarmtop } from './tmux.ts';

const SSHD = ['/usr/sbin/sshd', '/usr/local/sbin/sshd', '/usr/bin/sshd'].find(existsSync) ?? 'sshd';

const makeKey = (path) => execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', path]);

/**
 * Another machine: a scratch folder and HOME of its own behind OpenSSH's sshd, which `ssh NAME` reaches from
 * `local`. `host` is what `--host` takes for its project folder.
 */
export async function aMachine(local, name, files = {}) {
  const scratch = installSwarmtop(aScratch(files));
  const at = (file) => join(scratch.base, file);
  makeKey(at('host_key'));
  makeKey(at('user_key'));
  const environment = Object.entries(scratch.env).filter(([, value]) => value !== undefined);
  scratch.write(
    at('sshd_config'),
    `HostKey ${at('host_key')}
AuthorizedKeysFile ${at('user_key.pub')}
AuthenticationMethods publickey
StrictModes no
UsePAM no
PermitUserRC no
DisableForwarding yes
SetEnv ${environment.map(([key, value]) => `"${key}=${value}"`).join(' ')}
`,
  );
  const machine = new Machine(scratch, name, at('sshd_config'));
  await new Promise((listening) => machine.server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => {
    machine.cut();
    machine.server.close();
  });

  scratch.write(at('known_hosts'), `${name} ${readFileSync(at('host_key.pub'), 'utf8')}`);
  const config = join(local.base, 'ssh_config');
  // ssh finds its config through the password file, not HOME, so a wrapper has to name it.
  const ssh = execFileSync('sh', ['-c', 'command -v ssh'], { encoding: 'utf8' }).trim();
  local.write(join(local.bin, 'ssh'), `#!/bin/sh\nexec ${ssh} -F '${config}' "$@"\n`, 0o755);
  appendFileSync(
    config,
    `Host ${name}
  HostName 127.0.0.1
  Port ${machine.server.address().port}
  HostKeyAlias ${name}
  User ${userInfo().username}
  IdentityFile ${at('user_key')}
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile ${at('known_hosts')}
  GlobalKnownHostsFile /dev/null
`,
  );
  return machine;
}

/** Each connection gets its own `sshd -i`, as under inetd, so that the test holds the wire. */
class Machine {
  wires = new Set();
  reachable = true;
  connections = 0;
  server = createServer((socket) => this.accept(socket));

  constructor(scratch, name, config) {
    this.scratch = scratch;
    this.name = name;
    this.host = `${name}:${scratch.dir}`;
    this.config = config;
    // As root, sshd needs the empty folder that its service would have made.
    if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  }

  accept(socket) {
    socket.on('error', () => {});
    if (!this.reachable) return socket.destroy();
    this.connections++;
    const sshd = spawn(SSHD, ['-i', '-f', this.config, '-E', join(this.scratch.base, 'sshd.log')]);
    const wire = { socket, sshd, orders: true, replies: true };
    this.wires.add(wire);
    sshd.stdin.on('error', () => {});
    socket.on('data', (chunk) => wire.orders && sshd.stdin.write(chunk));
    sshd.stdout.on('data', (chunk) => wire.replies && socket.write(chunk));
    sshd.on('close', () => socket.end());
    socket.on('close', () => {
      sshd.stdin.end();
      this.wires.delete(wire);
    });
  }

  /** From now on, the open connections lose what goes one way: `orders` or `replies`. */
  lose(direction) {
    for (const wire of this.wires) wire[direction] = false;
  }

  /** Drops every connection, and refuses new ones until `mend`. */
  cut() {
    this.reachable = false;
    for (const { socket } of this.wires) socket.destroy();
  }

  mend() {
    this.reachable = true;
  }
}
