import { LuaFactory, type LuaWasm } from 'wasmoon';

const OK = 0;
const OUT_OF_MEMORY = 4;
const COUNT_HOOK = 8;
const INSTRUCTIONS_PER_CHECK = 1000;
const STRING_HEADER_BYTES = 64;
const LIBRARIES = ['base', 'coroutine', 'table', 'string', 'utf8', 'math', 'os', 'debug'] as const;

export type Entry = { answer: string } | { failure: 'time' | 'memory' | 'error'; where: string };

/**
 * A Lua state with one way in and one way out, each carrying text. wasmoon's own bridge to JavaScript is never
 * loaded, nor are the libraries `io` and `package`. Only the first script gets the other libraries.
 */
export class LuaState {
  usedBytes = 0;
  private readonly state: number;
  private readonly hook: number;
  private maxBytes = Number.POSITIVE_INFINITY;
  /** What may be allocated past the limit. */
  private exemptBytes = 0;
  private deadline = Number.POSITIVE_INFINITY;
  /** Where Lua was when its time ran out. */
  private stoppedAt?: string;

  private constructor(private readonly lua: LuaWasm) {
    const { module } = lua;
    const allocate = (_data: number, pointer: number, oldSize: number, newSize: number): number =>
      this.allocate(pointer, pointer ? oldSize : 0, newSize >>> 0);
    this.state = lua.lua_newstate(module.addFunction(allocate, 'iiiii'), null);
    this.hook = module.addFunction((thread: number) => this.checkTime(thread), 'vii');
  }

  /** The script is called with the libraries and `ask`, and returns the function that `enter` calls. */
  static async open(script: string, ask: (question: string) => string): Promise<LuaState> {
    const opened = new LuaState(await new LuaFactory().getLuaModule());
    opened.start(script, ask);
    return opened;
  }

  enter(request: string, timeLimitMs: number, memoryBytes: number): Entry {
    const { lua, state } = this;
    lua.lua_pushvalue(state, 1);
    this.pushText(state, request);
    this.stoppedAt = undefined;
    this.maxBytes = memoryBytes;
    this.deadline = performance.now() + timeLimitMs;
    lua.lua_sethook(state, this.hook, COUNT_HOOK, INSTRUCTIONS_PER_CHECK);
    const status = lua.lua_pcallk(state, 1, 1, 0, 0, null);
    const text = lua.lua_tolstring(state, -1, null);
    lua.lua_settop(state, 1);
    if (status === OK) return { answer: text };
    if (this.stoppedAt !== undefined) return { failure: 'time', where: this.stoppedAt };
    return { failure: status === OUT_OF_MEMORY ? 'memory' : 'error', where: text };
  }

  private start(script: string, ask: (question: string) => string): void {
    const { lua, state } = this;
    const answer = (thread: number): number => {
      this.pushText(thread, ask(lua.lua_tolstring(thread, 1, null)));
      return 1;
    };
    const check = (status: number): void => {
      if (status !== OK) throw new Error(lua.lua_tolstring(state, -1, null));
    };
    check(lua.luaL_loadbufferx(state, script, Buffer.byteLength(script), '=[runtime]', 't'));
    lua.lua_createtable(state, 0, LIBRARIES.length);
    for (const name of LIBRARIES) {
      lua[`luaopen_${name}`](state);
      lua.lua_setfield(state, 2, name);
      lua.lua_settop(state, 2);
    }
    lua.lua_pushcclosure(state, lua.module.addFunction(answer, 'ii'), 0);
    check(lua.lua_pcallk(state, 2, 1, 0, 0, null));
  }

  /** This must not fail, so the text is exempt from the limit. Nothing else is, because a push may run finalizers. */
  private pushText(thread: number, text: string): void {
    this.exemptBytes = Buffer.byteLength(text) + STRING_HEADER_BYTES;
    const copy = this.lua.module.stringToNewUTF8(text);
    this.lua.lua_pushstring(thread, copy);
    this.lua.module._free(copy);
    this.exemptBytes = 0;
  }

  private allocate(pointer: number, oldSize: number, newSize: number): number {
    const { module } = this.lua;
    const growth = newSize - oldSize;
    if (growth > 0 && growth <= this.exemptBytes) this.exemptBytes -= growth;
    else if (growth > 0 && this.usedBytes + growth > this.maxBytes) return 0;
    if (newSize === 0) module._free(pointer);
    const moved = newSize === 0 ? 0 : module._realloc(pointer, newSize);
    if (moved || newSize === 0) this.usedBytes += growth;
    return moved;
  }

  /** Past the deadline every instruction fails, so that `pcall` cannot carry on. */
  private checkTime(thread: number): void {
    const { lua } = this;
    const isLate = performance.now() > this.deadline;
    lua.lua_sethook(thread, this.hook, COUNT_HOOK, isLate ? 1 : INSTRUCTIONS_PER_CHECK);
    if (!isLate) return;
    lua.lua_sethook(this.state, this.hook, COUNT_HOOK, 1);
    lua.luaL_where(thread, 0);
    this.stoppedAt ??= lua.lua_tolstring(thread, -1, null);
    lua.lua_error(thread);
  }
}
