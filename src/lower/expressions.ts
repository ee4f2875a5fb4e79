/** Lowers expressions for their value or their address. Operands are evaluated from left to right. */

import { Extern } from "../ir/externs";
import type { Func } from "../ir/func";
import { NONE, type Value } from "../ir/ids";
import { Op } from "../ir/opcodes";
import { Type, WORD_BYTES } from "../ir/types";
import { convertedBits } from "../sema/constants";
import { Flag } from "../sema/facts";
import { stringValue } from "../sema/literals";
import { isTimer } from "../sema/runtime";
import { commonType, isArray, SourceType } from "../sema/types";
import { isComparison, isLogical, Kind, NO_NODE, type Node, Token } from "../syntax/tree";
import { lowerConditional, lowerLogicalValue } from "./conditions";
import { irType, type Lowering } from "./lowering";
import { lowerTensorAssignment, tensorInTemporary } from "./tensors";

/** The value of a scalar expression, in its own type. */
export function lowerValue(lowering: Lowering, node: Node): Value {
  const { tree, facts } = lowering;
  const type = irType(facts.type(node));
  if (facts.isConstant(node)) return lowering.func.fromBits(type, facts.value(node));
  switch (tree.kind(node)) {
    case Kind.Binary:
      return isLogical(tree.token(node)) ? lowerLogicalValue(lowering, node) : lowerChain(lowering, node);
    case Kind.Call:
      return lowerCall(lowering, node, NONE);
    case Kind.Unary:
      return unary(lowering, node, lowerValue(lowering, tree.first(node)));
    case Kind.Assign:
      return lowerAssignment(lowering, node);
    case Kind.Conditional:
      return lowerConditional(lowering, node);
    default: {
      if (facts.has(facts.variable(node), Flag.Fixed)) return fixedValue(lowering, facts.variable(node));
      const address = lowerAddress(lowering, node);
      return lowering.at(node).load(type, address);
    }
  }
}

/** A constant is made only when it is read. Within its own initializer a variable has no value yet, and gives 0. */
function fixedValue(lowering: Lowering, variable: Node): Value {
  const { tree, facts, func } = lowering;
  const type = facts.type(variable);
  if (facts.isConstant(tree.next(variable))) return lowerAs(lowering, tree.next(variable), type);
  return (facts.place(variable) as Value) || func.fromBits(irType(type), 0);
}

/** The value of a scalar expression, converted to `type`. */
export function lowerAs(lowering: Lowering, node: Node, type: SourceType): Value {
  const { facts } = lowering;
  if (facts.isConstant(node)) return lowering.func.fromBits(irType(type), convertedBits(facts, node, type));
  return lowering.convert(lowerValue(lowering, node), irType(type));
}

/** Evaluates an expression of any type for its effects. */
export function lowerDiscarded(lowering: Lowering, node: Node): void {
  if (node === NO_NODE) return;
  if (isArray(lowering.facts.type(node))) lowerAddress(lowering, node);
  else lowerValue(lowering, node);
}

/** Where a variable, an element or an array is. A computed tensor is put in a temporary. */
export function lowerAddress(lowering: Lowering, node: Node): Value {
  const { tree, facts } = lowering;
  const kind = tree.kind(node);
  if (kind === Kind.Name) return lowering.addressOf(facts.variable(node));
  if (kind !== Kind.Subscript) return tensorInTemporary(lowering, node);
  const base = lowerAddress(lowering, tree.first(node));
  const index = lowerValue(lowering, tree.second(node));
  const stride = lowering.types.words(facts.type(node)) * WORD_BYTES;
  return stride === 0 ? base : lowering.at(node).index(base, index, stride);
}

export function lowerAssignment(lowering: Lowering, node: Node): Value {
  const target = lowering.tree.first(node);
  const type = lowering.facts.type(target);
  if (isArray(type)) {
    lowerTensorAssignment(lowering, node);
    return NONE;
  }
  const value = lowerAs(lowering, lowering.tree.next(target), type);
  const address = lowerAddress(lowering, target);
  lowering.at(target).store(address, value);
  return value;
}

/** Applies the operator of the Unary `node`. */
export function unary(lowering: Lowering, node: Node, operand: Value): Value {
  const { func } = lowering.at(node);
  const isFloat = func.type(operand) === Type.F32;
  switch (lowering.tree.token(node)) {
    case Token.Minus:
      return isFloat
        ? lowering.emit(Op.FNeg, Type.F32, operand)
        : lowering.emit(Op.Sub, Type.I32, func.int(0), operand);
    case Token.Not:
      return lowering.emit(
        Op.ZeroExtend,
        Type.I32,
        compare(lowering, Token.Equal, operand, func.fromBits(func.type(operand), 0)),
      );
    case Token.Complement:
      return lowering.withInt(Op.Xor, operand, -1);
    default:
      return operand;
  }
}

// Both are indexed by `Token`. For floats, greater-than is less-than with the operands swapped.
const INT_OPS = [Op.Dead, Op.Add, Op.Sub, Op.Mul, Op.Div, Op.Rem, Op.Dead, Op.Eq, Op.Ne, Op.Lt, Op.Le, Op.Gt, Op.Ge];
const FLOAT_OPS = [
  Op.Dead,
  Op.FAdd,
  Op.FSub,
  Op.FMul,
  Op.FDiv,
  Op.Dead,
  Op.Dead,
  Op.FEq,
  Op.FNe,
  Op.FLt,
  Op.FLe,
  Op.FLt,
  Op.FLe,
];

/** The operands have the same type, and the result is an i1. */
export function compare(lowering: Lowering, operator: Token, left: Value, right: Value): Value {
  if (lowering.func.type(left) === Type.I32) return lowering.emit(INT_OPS[operator], Type.I1, left, right);
  const isSwapped = operator >= Token.Greater;
  return lowering.emit(FLOAT_OPS[operator], Type.I1, isSwapped ? right : left, isSwapped ? left : right);
}

/** Both operands are converted to `type` first. */
export function arithmetic(lowering: Lowering, operator: Token, type: Type, left: Value, right: Value): Value {
  const op = (type === Type.F32 ? FLOAT_OPS : INT_OPS)[operator];
  return lowering.emit(op, type, lowering.convert(left, type), lowering.convert(right, type));
}

/** The type to which a Binary converts its scalar operands. */
export function operandType({ tree, facts }: Lowering, node: Node): SourceType {
  return commonType(facts.type(tree.first(node)), facts.type(tree.second(node)));
}

/** Walks the operators down the left side with a loop. */
function lowerChain(lowering: Lowering, last: Node): Value {
  const { tree, facts } = lowering;
  let first = last;
  for (let left = tree.first(first); tree.kind(left) === Kind.Binary; left = tree.first(first)) {
    if (facts.isConstant(left) || isLogical(tree.token(left))) break;
    first = left;
  }
  let value = lowerAs(lowering, tree.first(first), operandType(lowering, first));
  for (let node = first; node >= last; node--) {
    const type = operandType(lowering, node);
    const right = lowerAs(lowering, tree.second(node), type);
    const operator = tree.token(node);
    lowering.at(node);
    value = isComparison(operator)
      ? lowering.emit(
          Op.ZeroExtend,
          Type.I32,
          compare(lowering, operator, lowering.convert(value, irType(type)), right),
        )
      : arithmetic(lowering, operator, irType(type), value, right);
  }
  return value;
}

/** The format of `putf` is a global, and its floats go as doubles. */
function lowerVariadicArgument(lowering: Lowering, argument: Node): Value {
  const { func } = lowering;
  const type = lowering.facts.type(argument);
  if (type === SourceType.String) {
    const text = Buffer.from(stringValue(lowering.tree.text(argument)), "latin1");
    return func.globalAddress(func.module.addString(text).id);
  }
  const value = lowerValue(lowering, argument);
  return type === SourceType.Float ? lowering.emit(Op.FloatToDouble, Type.F64, value) : value;
}

/** A function that returns a tensor writes it to `resultAddress`, which goes as the first argument. */
export function lowerCall(lowering: Lowering, call: Node, resultAddress: Value): Value {
  const { tree, program } = lowering;
  const { id, extern, parameters } = program.analysis.functions[lowering.facts.value(call)];
  const values = resultAddress === NONE ? [] : [resultAddress];
  let index = 0;
  for (let argument = tree.second(call); argument !== NO_NODE; argument = tree.next(argument), index++) {
    if (extern === Extern.PutF) values.push(lowerVariadicArgument(lowering, argument));
    else if (isArray(parameters[index].type)) values.push(lowerAddress(lowering, argument));
    else values.push(lowerAs(lowering, argument, parameters[index].type));
  }
  lowering.at(call);
  if (extern === undefined) return lowering.call(program.funcs[id] as Func, values);
  if (isTimer(extern) && index === 0) values.push(lowering.func.int(program.source.lineAt(lowering.position)));
  return lowering.callExtern(extern, values);
}
