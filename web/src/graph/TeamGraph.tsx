export default function TeamGraph(_: { team: string }) {
  return null;
}
