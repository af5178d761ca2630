export default function Atlas() {
  return null;
}
