import path from 'node:path';
import { LicenseWebpackPlugin } from 'license-webpack-plugin';

const page = {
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
    clean: { keep: /^report\./ },
  },
  resolve: { extensions: ['.ts', '.js'] },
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
  performance: { maxAssetSize: 400_000, maxEntrypointSize: 300_000 },
  plugins: [new LicenseWebpackPlugin({ outputFilename: 'THIRD_PARTY_LICENSES.txt', perChunkOutput: false })],
};

// `tfdbg report` puts this one script, whole, in its file. Its libraries are among the page's, and so are their licences.
const report = {
  ...page,
  entry: { report: './src/report/index.ts' },
  experiments: {},
  output: { path: page.output.path, filename: '[name].js' },
  optimization: {},
  performance: false,
  plugins: [],
};

export default [page, report];
