import type { Plane } from '../../api/client';
import { clamp } from '../../lib/clamp';

const NONE = -1;

/** The element in focus, and the two axes that are shown through it. It never changes. */
export class Slice {
  private constructor(
    readonly shape: number[],
    readonly at: number[],
    readonly rowAxis: number,
    readonly columnAxis: number,
  ) {}

  /** Shows the last two axes that are longer than 1, so that a [batch, height, width, 1] image is seen as one. */
  static through(shape: number[], at: number[] | null): Slice {
    const axes = [...shape.keys()];
    const longFirst = [...axes.filter((axis) => shape[axis] === 1), ...axes.filter((axis) => shape[axis] !== 1)];
    const [rowAxis = NONE, columnAxis = NONE] = longFirst.slice(-2).sort((a, b) => a - b);
    return new Slice(shape, at ?? shape.map(() => 0), rowAxis, columnAxis);
  }

  /** Undefined unless the text is one that `toString` gives for a slice of this shape. */
  static parse(text: string | undefined, shape: number[]): Slice | undefined {
    const [, at, ...axes] = /^([\d.]*)_(-1|\d+)_(-1|\d+)$/.exec(text ?? '') ?? [];
    const [rowAxis = NONE, columnAxis = NONE] = axes.map(Number);
    const shown = new Set([rowAxis, columnAxis].filter((axis) => axis in shape));
    const index = at ? at.split('.').map(Number) : [];
    const fits = index.length === shape.length && shown.size === Math.min(2, shape.length) && rowAxis in shape;
    return fits ? new Slice(shape, index, rowAxis, shape.length > 1 ? columnAxis : NONE).focusing(index) : undefined;
  }

  /** For the address, such as "1.299.7_1_2". */
  toString(): string {
    return [this.at.join('.'), this.rowAxis, this.columnAxis].join('_');
  }

  get rows(): number {
    return this.shape[this.rowAxis] ?? 1;
  }

  get columns(): number {
    return this.shape[this.columnAxis] ?? 1;
  }

  get row(): number {
    return this.at[this.rowAxis] ?? 0;
  }

  get column(): number {
    return this.at[this.columnAxis] ?? 0;
  }

  /** The same for every element of the plane, so that moving within it asks for nothing. */
  plane(tensor: string): Plane {
    return { tensor, at: this.movedTo(0, 0).at.join(), row_axis: this.rowAxis, column_axis: this.columnAxis };
  }

  focusing(at: number[]): Slice {
    const inside = at.map((index, axis) => clamp(index, 0, (this.shape[axis] ?? 1) - 1));
    return new Slice(this.shape, inside, this.rowAxis, this.columnAxis);
  }

  movedTo(row: number, column: number): Slice {
    return this.focusing(
      this.at.map((index, axis) => (axis === this.rowAxis ? row : axis === this.columnAxis ? column : index)),
    );
  }

  /** An axis that is already shown changes places with the other. */
  showing(side: 'rows' | 'columns', axis: number): Slice {
    const { shape, at, rowAxis, columnAxis } = this;
    if (side === 'rows') return new Slice(shape, at, axis, axis === columnAxis ? rowAxis : columnAxis);
    return new Slice(shape, at, axis === rowAxis ? columnAxis : rowAxis, axis);
  }
}
