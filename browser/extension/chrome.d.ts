// As much of Chrome's extension API as is used here.

declare namespace chrome {
  interface Event<Listener> {
    addListener(listener: Listener): void;
  }
  interface Port {
    postMessage(message: object): void;
    onMessage: Event<(message: any) => void>;
    onDisconnect: Event<() => void>;
  }
  interface Tab {
    id: number;
    url: string;
    title: string;
    status: string;
    groupId: number;
    windowId: number;
  }
  interface Group {
    id: number;
    title?: string;
    color: string;
    collapsed: boolean;
    windowId: number;
  }
  interface Storage {
    get(keys: string | object): Promise<Record<string, any>>;
    set(items: object): Promise<void>;
    remove(key: string): Promise<void>;
    onChanged: Event<(changes: object) => void>;
  }
  interface Navigation {
    tabId: number;
    frameId: number;
    url: string;
  }
}

declare const chrome: {
  alarms: { create(name: string, when: object): void; onAlarm: chrome.Event<() => void> };
  debugger: {
    attach(debuggee: object, version: string): Promise<void>;
    detach(debuggee: object): Promise<void>;
    getTargets(): Promise<{ id: string; tabId?: number; attached: boolean }[]>;
    sendCommand(debuggee: object, method: string, params?: object): Promise<any>;
    onEvent: chrome.Event<(from: { tabId: number; sessionId?: string }, method: string, params: any) => void>;
    onDetach: chrome.Event<(from: { tabId: number }, reason: string) => void>;
  };
  declarativeNetRequest: {
    getSessionRules(): Promise<{ id: number }[]>;
    updateSessionRules(change: { removeRuleIds: number[]; addRules: object[] }): Promise<void>;
  };
  downloads: { search(query: object): Promise<{ state: string; filename: string }[]> };
  extension: { isAllowedFileSchemeAccess(): Promise<boolean> };
  privacy: {
    network: {
      networkPredictionEnabled: { set(details: { value: boolean }): Promise<void>; clear(details: {}): Promise<void> };
    };
  };
  runtime: {
    connectNative(host: string): chrome.Port;
    reload(): void;
    lastError?: { message: string };
    onStartup: chrome.Event<() => void>;
  };
  storage: { local: chrome.Storage; session: chrome.Storage };
  tabGroups?: { query(query: object): Promise<chrome.Group[]>; update(id: number, changes: object): Promise<unknown> };
  tabs: {
    create(properties: object): Promise<chrome.Tab>;
    get(id: number): Promise<chrome.Tab>;
    group(options: object): Promise<number>;
    query(query: object): Promise<chrome.Tab[]>;
    remove(id: number): Promise<void>;
    ungroup(ids: number[]): Promise<void>;
    update(id: number, changes: object): Promise<unknown>;
    onCreated: chrome.Event<(tab: chrome.Tab) => void>;
    onRemoved: chrome.Event<(id: number) => void>;
  };
  webNavigation: {
    onCommitted: chrome.Event<(details: chrome.Navigation) => void>;
    onCreatedNavigationTarget: chrome.Event<(details: { sourceTabId: number; tabId: number; url: string }) => void>;
    onErrorOccurred: chrome.Event<(details: chrome.Navigation & { error: string }) => void>;
  };
  windows: { create(properties: object): Promise<{ tabs: chrome.Tab[] }> };
};

interface Navigator {
  userAgentData?: { brands: { brand: string }[] };
}
