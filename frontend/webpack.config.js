import path from 'node:path';
import { LicenseWebpackPlugin } from 'license-webpack-plugin';

export default {
  mode: 'production',
  context: import.meta.dirname,
  target: ['web', 'es2022'],
  entry: { index: './src/index.ts' },
  devtool: false,
  // TensorBoard imports index.js as an ES module and calls its render().
  experiments: { outputModule: true },
  output: {
    path: path.resolve(import.meta.dirname, '../tensorboard_plugin_tfdbg/static'),
    filename: '[name].js',
    chunkFilename: '[name].js',
    library: { type: 'module' },
    clean: true,
  },
  // Without symlinks resolved, the bundle is the same wherever node_modules really lies.
  resolve: { extensions: ['.ts', '.js'], symlinks: false },
  module: { rules: [{ test: /\.ts$/, loader: 'ts-loader', options: { transpileOnly: true } }] },
  optimization: {
    chunkIds: 'named',
    // The licence plugin overlooks packages that webpack merges into another module.
    concatenateModules: false,
    // The bundle is committed. Libraries get files of their own, which an ordinary change leaves alone.
    splitChunks: {
      cacheGroups: {
        default: false,
        defaultVendors: false,
        libraries: { name: 'libraries', test: /node_modules/, chunks: 'initial', enforce: true },
        codemirror: { name: 'codemirror', test: /node_modules(?![/\\]@dagrejs)/, chunks: 'async', enforce: true },
      },
    },
  },
  performance: { maxAssetSize: 400_000 },
  plugins: [new LicenseWebpackPlugin({ outputFilename: 'THIRD_PARTY_LICENSES.txt', perChunkOutput: false })],
};
