/** The states that the edits and settings have been in. A state is never changed. */
export class History {
  #states;
  #index = 0;
  #saved;

  constructor(state) {
    this.#states = [state];
    this.markSaved(state);
  }

  get state() {
    return this.#states[this.#index];
  }

  get isSaved() {
    return JSON.stringify(this.state) === this.#saved;
  }

  markSaved(state) {
    this.#saved = JSON.stringify(state);
  }

  change(parts) {
    this.#states = [...this.#states.slice(0, this.#index + 1), { ...this.state, ...parts }];
    this.#index += 1;
  }

  canStep(steps) {
    return this.#index + steps in this.#states;
  }

  step(steps) {
    if (this.canStep(steps)) this.#index += steps;
  }
}
